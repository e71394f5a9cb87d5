#include "host/services/kernel/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/dtype.hpp"

namespace polykern::services {
namespace {

std::size_t end_of(const io::RecordField& field) { return field.offset + field.count * size_of(field.type); }

// Integers may differ in signedness, and a complex number is two reals.
bool stores_alike(DType given, DType wanted) {
  given = core::part_of(given);
  return size_of(given) == size_of(wanted) && core::is_integer(given) == core::is_integer(wanted);
}

// A vector or an array may be spread over several fields, and a struct's own padding may have none.
void require_field(const source::Field& member, const std::vector<io::RecordField>& fields) {
  const std::size_t end = member.offset + member.count * size_of(member.element);
  for (const io::RecordField& field : fields) {
    if (field.offset >= end || end_of(field) <= member.offset) continue;
    const std::size_t distance =
        std::max(field.offset, member.offset) - std::min(field.offset, member.offset);
    if (stores_alike(field.type, member.element) && distance % size_of(member.element) == 0) continue;
    throw InputError(fmt::format("the struct has {} {} at byte {}, where the file has {} {} at byte {}",
                                 name_of(member.element), member.name, member.offset, name_of(field.type),
                                 field.name, field.offset));
  }
}

}  // namespace

void require_same_layout(const io::Records& records, const source::Parameter& parameter) {
  if (parameter.element != DType::opaque)
    throw InputError(fmt::format("it needs {}, and the file holds records", name_of(parameter.element)));
  if (parameter.bytes != 0 && parameter.bytes != records.item_bytes) {
    throw InputError(
        fmt::format("the struct has {} bytes, and the file's records have {}: give the dtype the struct's "
                    "padding, with align=True or with offsets and an itemsize",
                    parameter.bytes, records.item_bytes));
  }
  for (const io::RecordField& field : records.fields) {
    const auto namesake = std::ranges::find(parameter.fields, field.name, &source::Field::name);
    if (namesake != parameter.fields.end() && namesake->offset != field.offset) {
      throw InputError(fmt::format("{} is at byte {} of the struct, and at byte {} of the file's records",
                                   field.name, namesake->offset, field.offset));
    }
  }
  for (const source::Field& member : parameter.fields) require_field(member, records.fields);
}

}  // namespace polykern::services
