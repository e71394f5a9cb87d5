#pragma once

#include <polykern/kernel.hpp>

#include "runtime/source/signature.hpp"

// The numbers in the texts of a KernelJob. Integers may be C expressions over
// `names`. Each throws InputError.
namespace polykern::services {

/// Such as "TILE=16".
std::vector<std::string> assignments_of(const source::Defines& names);

/// The text's tokens, with its names expanded as macros; none if that fails.
std::vector<source::Token> with_names_replaced(std::string_view text, const source::Defines& names);
bool is_c_name(std::string_view text);
/// Nothing if it has no value.
std::optional<std::int64_t> integer_value(std::string_view text, const source::Defines& names);
/// Writes one number as that type's bytes.
void store_number(std::string_view text, DType type, const source::Defines& names, void* into);

std::size_t parse_size(std::string_view text, const source::Defines& names);
/// "1024,768".
Extents parse_range(std::string_view text, const source::Defines& names);
/// As a range, but it may hold zeros.
Extents parse_offset(std::string_view text, const source::Defines& names);
/// "768xWIDTH".
Shape parse_shape(std::string_view text, const source::Defines& names);
/// The shape in bytes of an array of the parameter's structs.
Shape shape_as_bytes(Shape shape, const source::Parameter& parameter);

/// "3", or "1,2,3,4" for a vector, as the parameter's type.
Argument parse_value(std::string_view text, const source::Parameter& parameter, const source::Defines& names);
/// "linear,repeat,normalized", or any part of that.
Sampler parse_sampler(std::string_view text);

/// Uniform in "LO..HI", which for integers includes HI. If that is empty, 0..1, or 0..100 for integers.
AnyArray random_values(DType type, const Shape& shape, std::string_view bounds, std::uint64_t seed,
                       const source::Defines& names);

}  // namespace polykern::services
