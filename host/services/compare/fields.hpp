#pragma once

#include "host/services/compare/difference.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::services {

/// The items of an output whose bytes do not all count alike: structs, vectors of three, or numbers that the
/// kernel keeps behind a pointer of another type.
struct ItemLayout {
  std::size_t bytes = 0;  ///< 0 if the output is plain.
  std::vector<source::Field> fields{};
};

ItemLayout layout_of(const source::Parameter& parameter);
inline ItemLayout layout_of(DType type) { return {size_of(type), {{.element = type}}}; }

/// A copy of `actual` that has the expected bytes wherever they are padding, or belong to a field that
/// agrees.
AnyArray with_agreeing_fields_equal(const AnyArray& actual, const AnyArray& expected,
                                    const ItemLayout& layout, const Allowance& allowed);

}  // namespace polykern::services
