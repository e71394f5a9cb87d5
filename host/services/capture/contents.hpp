#pragma once

#include <polykern/array.hpp>

#include "host/services/capture/staging.hpp"
#include "runtime/source/signature.hpp"

// An argument's bytes, typed by its parameter. Each throws InputError if they do not suit it.
namespace polykern::services {

/// A buffer or a struct. One that ends inside an element is padded with zeros.
AnyArray as_array(std::string_view bytes, const source::Parameter& parameter);
AnyArray as_image(std::string_view bytes, const recording::SeenArgument& image);
/// As KernelJob::image takes it, such as "rgba,normalized".
std::string format_words(const recording::SeenArgument& image);
/// A scalar or a vector, as KernelJob::arguments takes it.
std::string as_numbers(std::string_view bytes, const source::Parameter& parameter);

}  // namespace polykern::services
