#include "host/services/compare/fields.hpp"

#include <cstring>

namespace polykern::services {
namespace {

AnyArray values_of_field(const AnyArray& array, const source::Field& field, std::size_t item_bytes) {
  const std::size_t items = array.size_bytes() / item_bytes;
  const std::size_t field_bytes = field.count * size_of(field.element);
  AnyArray values(field.element, {items, field.count});
  const HostView<const std::byte> from = array.read_bytes();
  const HostView<std::byte> to = values.write_bytes();
  for (std::size_t item = 0; item < items; ++item)
    std::memcpy(&to[item * field_bytes], &from[item * item_bytes + field.offset], field_bytes);
  return values;
}

}  // namespace

ItemLayout layout_of(const source::Parameter& parameter) {
  if (parameter.lanes == 3) return {parameter.bytes, {{.element = parameter.element, .count = 3}}};
  return parameter.fields.empty() ? ItemLayout() : ItemLayout{parameter.bytes, parameter.fields};
}

AnyArray with_agreeing_fields_equal(const AnyArray& actual, const AnyArray& expected,
                                    const ItemLayout& layout, const Allowance& allowed) {
  if (layout.bytes == 0 || actual.size_bytes() != expected.size_bytes()) return actual;
  const AnyArray result = actual.clone();
  const HostView<const std::byte> from = actual.read_bytes();
  const HostView<std::byte> to = result.write_bytes();
  std::copy_n(expected.read_bytes().begin(), to.size() - to.size() % layout.bytes, to.begin());
  for (const source::Field& field : layout.fields) {
    const auto values_in = [&](const AnyArray& array) { return values_of_field(array, field, layout.bytes); };
    Allowance for_field{allowed.tolerance};
    if (allowed.before) for_field.before = values_in(*allowed.before);
    std::vector<bool> differs;
    find_difference(values_in(actual), values_in(expected), for_field, &differs);
    const std::size_t bytes = size_of(field.element);
    for (std::size_t index = 0; index < differs.size(); ++index) {
      const std::size_t offset =
          index / field.count * layout.bytes + field.offset + index % field.count * bytes;
      if (differs[index]) std::memcpy(&to[offset], &from[offset], bytes);
    }
  }
  return result;
}

}  // namespace polykern::services
