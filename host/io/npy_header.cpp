#include "host/io/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <polykern/error.hpp>
#include <set>
#include <utility>

#include "host/io/number.hpp"
#include "host/io/text_cells.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::io {
namespace {

constexpr std::size_t kLongestHeader = 65535;
constexpr std::size_t kMostDimensions = 64;
constexpr std::size_t kMostRecordFields = 65536;
constexpr int kMostRecordDepth = 32;
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';

// numpy's codes, in the order of DType.
constexpr std::array<std::string_view, 13> kCodes{"i1", "u1", "i2", "u2", "i4", "u4", "i8",
                                                  "u8", "f2", "f4", "f8", "c8", "c16"};

// The header is a Python dictionary, such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
class DictionaryParser {
 public:
  explicit DictionaryParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> keys;
    expect("{");
    list_until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        parse_type();
      } else if (key == "fortran_order") {
        header_.fortran_order = take("True");
        if (!header_.fortran_order) expect("False");
      } else if (key == "shape") {
        expect("(");
        header_.shape = extents();
      } else {
        throw InputError(fmt::format("its header has the unknown key {}", excerpt(key)));
      }
      if (!keys.insert(key).second) throw InputError(fmt::format("its header gives '{}' twice", key));
    });
    for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key)) throw InputError(fmt::format("its header lacks '{}'", key));
    }
    if (header_.shape.size() > kMostDimensions) throw InputError("its shape has more than 64 dimensions");
    return header_;
  }

 private:
  [[noreturn]] void malformed(std::string_view expected) const {
    throw InputError(fmt::format("its header is malformed: expected {} at {}", expected, excerpt(rest_)));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) malformed(token);
  }

  template <class Item>
  void list_until(std::string_view closer, Item item) {
    while (!take(closer)) {
      item();
      if (!take(",")) return expect(closer);
    }
  }

  std::string_view string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) malformed("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::size_t extent() {
    skip_blanks();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) throw InputError("an extent of its shape overflows 64 bits");
    if (error != std::errc()) malformed("an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2
    return value;
  }

  Shape extents() {
    Shape shape;
    list_until(")", [&] { shape.push_back(extent()); });
    return shape;
  }

  void parse_type() {
    if (!take("[")) {
      const std::string_view descr = string();
      header_.type = type_named(descr);
      header_.foreign_byte_order = descr.starts_with(kForeignOrder);
      header_.booleans = descr.ends_with("b1");
      return;
    }
    const char* start = rest_.data() - 1;
    header_.records = record(1);
    header_.records.descr.assign(start, rest_.data());
  }

  // A list of (name, type) or (name, type, shape), with nothing between them: padding has an empty name.
  Records record(int depth) {
    if (depth > kMostRecordDepth)
      throw InputError(fmt::format("its records are nested more than {} deep", kMostRecordDepth));
    Records whole;
    list_until("]", [&] {
      expect("(");
      const std::string name(field_name());
      expect(",");
      const bool nested = take("[");
      const Records part = nested ? record(depth + 1) : plain_field(name);
      Shape shape;
      if (take(",") && take("(")) shape = extents();
      expect(")");
      append_field(whole, name, part, shape, nested);
    });
    return whole;
  }

  std::string_view field_name() {
    if (!take("(")) return string();
    string();  // a title
    expect(",");
    const std::string_view name = string();
    expect(")");
    return name;
  }

  // As a record of one field.
  Records plain_field(const std::string& name) {
    const std::string_view descr = string();
    if (descr.starts_with("|V") || descr.starts_with("|S")) {
      const std::optional<std::size_t> bytes = number_from<std::size_t>(descr.substr(2));
      if (!bytes) malformed("a field's length");
      return {.fields = {{name, 0, descr[1] == 'S' ? DType::i8 : DType::u8, *bytes}}, .item_bytes = *bytes};
    }
    const DType type = type_named(descr);
    if (descr.starts_with(kForeignOrder)) {
      throw InputError(
          fmt::format("the field {} of its records has another machine's byte order; convert them "
                      "with astype(dtype.newbyteorder('='))",
                      excerpt(name)));
    }
    return {.fields = {{name, 0, type, 1}}, .item_bytes = size_of(type)};
  }

  static void append_field(Records& whole, const std::string& name, const Records& part, const Shape& shape,
                           bool nested) {
    const std::size_t count = core::checked_bytes(shape, 1);
    const std::size_t bytes = core::checked_bytes(shape, part.item_bytes);
    if (bytes > UINT32_MAX - whole.item_bytes) throw InputError("each of its records takes 4 GiB or more");
    const std::size_t start = std::exchange(whole.item_bytes, whole.item_bytes + bytes);
    if (name.empty() || bytes == 0 || part.fields.empty()) return;
    if (!nested)
      return whole.fields.push_back({name, start, part.fields[0].type, count * part.fields[0].count});
    if (whole.fields.size() + count * part.fields.size() > kMostRecordFields)
      throw InputError(fmt::format("its records have more than {} fields", kMostRecordFields));
    for (std::size_t index = 0; index < count; ++index) {
      const std::string outer = shape.empty() ? name : fmt::format("{}[{}]", name, index);
      for (const RecordField& field : part.fields)
        whole.fields.push_back({outer + '.' + field.name, start + index * part.item_bytes + field.offset,
                                field.type, field.count});
    }
  }

  static DType type_named(std::string_view descr) {
    std::string_view code = descr;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    const auto* found = std::ranges::find(kCodes, code == "b1" ? "u1" : code);
    if (found == kCodes.end()) {
      const std::string_view what = code.starts_with('O')            ? "pickled Python objects"
                                    : code.find_first_of("SUa") == 0 ? "strings"
                                    : code.find_first_of("Mm") == 0  ? "dates or durations"
                                                                     : "elements of an unsupported type";
      throw InputError(
          fmt::format("it holds {} ({}); save numbers, as with astype('float64')", what, excerpt(descr)));
    }
    return static_cast<DType>(found - kCodes.begin());
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string read_exactly(ByteSource& file, std::size_t count) {
  std::string bytes = file.read_string(count);
  if (bytes.size() < count) throw InputError("it is cut off inside its header");
  return bytes;
}

void check_length(const NpyHeader& header, std::uint64_t file_size) {
  const bool has_records = header.type == DType::opaque;
  const std::size_t needed =
      core::checked_bytes(header.shape, has_records ? header.records.item_bytes : size_of(header.type));
  const std::uint64_t held = file_size - header.data_offset;
  if (held == needed) return;
  throw InputError(fmt::format("it {}: {} of shape {} takes {} bytes, and {} follow the header",
                               held < needed ? "is cut off" : "holds more than its one array",
                               has_records ? "a table of records" : name_of(header.type),
                               core::describe(header.shape), needed, held));
}

// Headers before version 3 are Latin-1.
std::string utf8_from_latin1(std::string_view text) {
  std::string converted;
  for (const unsigned char c : text) {
    if (c >= 0x80) converted += static_cast<char>(0xc0 | c >> 6);
    converted += static_cast<char>(c >= 0x80 ? 0x80 | (c & 0x3f) : c);
  }
  return converted;
}

NpyHeader parse_header(SeekableSource& file) {
  const std::string magic = file.read_string(kNpyMagic.size());
  if (magic.empty()) throw InputError("it is empty");
  if (!kNpyMagic.starts_with(magic))
    throw InputError("it is not a .npy file; if it is text, name it .csv or .txt");

  const std::string version = read_exactly(file, 2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw InputError(fmt::format("its format version, {}.{}, is unknown",
                                 static_cast<std::uint8_t>(version[0]),
                                 static_cast<std::uint8_t>(version[1])));
  }
  const std::string field = read_exactly(file, version[0] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto byte = field.rbegin(); byte != field.rend(); ++byte)
    length = length << 8 | static_cast<std::uint8_t>(*byte);
  if (length > kLongestHeader)
    throw InputError(
        fmt::format("its header of {} bytes is too long: the most is {}", length, kLongestHeader));

  const std::string text = read_exactly(file, length);
  NpyHeader header = DictionaryParser(version[0] == 3 ? text : utf8_from_latin1(text)).parse();
  header.data_offset = magic.size() + version.size() + field.size() + length;
  check_length(header, file.size());
  return header;
}

}  // namespace

NpyHeader read_npy_header(SeekableSource& file) {
  try {
    return parse_header(file);
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

std::string format_npy_header(DType type, const Shape& shape) {
  return format_npy_header(
      fmt::format("'{}{}'", size_of(type) == 1 ? '|' : kNativeOrder,
                  type == DType::boolean ? "b1" : kCodes.at(static_cast<std::size_t>(type))),
      shape);
}

std::string format_npy_header(std::string_view descr, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kGrowthDigits = 21;  // room for the first extent to grow in place
  if (shape.size() > kMostDimensions) throw InputError("a .npy file holds at most 64 dimensions");
  std::string text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descr, core::describe(shape));
  if (!shape.empty()) text.append(kGrowthDigits - fmt::formatted_size("{}", shape[0]), ' ');
  const bool is_plain = text.size() + kAlignment <= kLongestHeader &&
                        std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
  const std::size_t length_bytes = is_plain ? 2 : 4;
  std::string prefix = std::string(kNpyMagic) + (is_plain ? '\1' : '\3') + '\0';
  text.append(kAlignment - (prefix.size() + length_bytes + text.size() + 1) % kAlignment, ' ');
  text += '\n';
  for (std::size_t byte = 0; byte < length_bytes; ++byte)
    prefix += static_cast<char>(text.size() >> 8 * byte);
  return prefix + text;
}

}  // namespace polykern::io
