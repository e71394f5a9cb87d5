#pragma once

#include <polykern/kernel.hpp>

#include "runtime/source/signature.hpp"

// The numbers in the texts of a KernelJob. Integers may be C expressions over the macros in
// `names`. Each throws InputError.
namespace polykern::services {

std::size_t parse_size(std::string_view text, const source::Defines& names);
/// "1024,768".
Extents parse_range(std::string_view text, const source::Defines& names);
/// "768xWIDTH".
Shape parse_shape(std::string_view text, const source::Defines& names);

/// "3", or "1,2,3,4" for a vector, as the parameter's type.
Argument parse_value(std::string_view text, const source::Parameter& parameter, const source::Defines& names);
/// "linear,repeat,normalized", or any part of that.
Sampler parse_sampler(std::string_view text);

/// Uniform in "LO..HI", which for integers includes HI. If that is empty, 0..1, or 0..100 for integers.
AnyArray random_values(DType type, const Shape& shape, std::string_view bounds, std::uint64_t seed,
                       const source::Defines& names);

}  // namespace polykern::services
