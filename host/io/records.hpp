#pragma once

#include <filesystem>
#include <polykern/array.hpp>
#include <string>
#include <variant>
#include <vector>

// numpy's arrays of records, which a kernel sees as structs.
namespace polykern::io {

struct RecordField {
  std::string name;  ///< In a nested record "outer.inner", and in an array of them "outer[1].inner".
  std::size_t offset;
  DType type;         ///< Booleans are u8, and the characters of a byte string i8.
  std::size_t count;  ///< More than 1 for a field with a shape.
};

struct Records {
  std::vector<RecordField> fields{};  ///< In order of offset, without the padding.
  std::size_t item_bytes = 0;
  Shape shape{};
  std::string descr{};  ///< As in the file's header; `Output::descr` takes it.
  AnyArray bytes{};     ///< u8, with the shape of the records and then `item_bytes`.
};

/// What a file of `is_typed_array_file` holds, in its own type. Reads it once.
std::variant<AnyArray, Records> load_array_or_records(const std::filesystem::path& path);

}  // namespace polykern::io
