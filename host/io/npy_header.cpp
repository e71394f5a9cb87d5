#include "host/io/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <polykern/error.hpp>
#include <set>

#include "host/io/text_cells.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 65535;
constexpr std::size_t kMostDimensions = 64;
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
        list_until(")", [&] { header_.shape.push_back(extent()); });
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

  void parse_type() {
    if (take("[")) throw InputError("it holds records; save each field as an array of its own");
    const std::string_view descr = string();
    std::string_view code = descr;
    header_.foreign_byte_order = code.starts_with(kForeignOrder);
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
    header_.type = static_cast<DType>(found - kCodes.begin());
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string read_some(os::InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

std::string read_exactly(os::InputFile& file, std::size_t count) {
  std::string bytes = read_some(file, count);
  if (bytes.size() < count) throw InputError("it is cut off inside its header");
  return bytes;
}

void check_length(const NpyHeader& header, std::uint64_t file_size) {
  const std::size_t needed = core::checked_bytes(header.shape, size_of(header.type));
  if (file_size == 0) return;  // a pipe, whose end is found on reading
  const std::uint64_t held = file_size - header.data_offset;
  if (held == needed) return;
  throw InputError(fmt::format("it {}: {} of shape {} takes {} bytes, and {} follow the header",
                               held < needed ? "is cut off" : "holds more than its one array",
                               name_of(header.type), core::describe(header.shape), needed, held));
}

NpyHeader parse_header(os::InputFile& file) {
  const std::string magic = read_some(file, kMagic.size());
  if (magic.empty()) throw InputError("it is empty");
  if (magic.starts_with("PK")) throw InputError("it is a zip archive (.npz); save one array with numpy.save");
  if (!kMagic.starts_with(magic))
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

  NpyHeader header = DictionaryParser(read_exactly(file, length)).parse();
  header.data_offset = magic.size() + version.size() + field.size() + length;
  check_length(header, file.size());
  return header;
}

}  // namespace

NpyHeader read_npy_header(os::InputFile& file) {
  try {
    return parse_header(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.path().string(), error.what()));
  }
}

std::string format_npy_header(DType type, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrefixBytes = 10;
  constexpr std::size_t kGrowthDigits = 21;  // room for the first extent to grow in place
  if (shape.size() > kMostDimensions) throw InputError("a .npy file holds at most 64 dimensions");
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 size_of(type) == 1 ? '|' : kNativeOrder,
                                 kCodes.at(static_cast<std::size_t>(type)), core::describe(shape));
  if (!shape.empty()) text.append(kGrowthDigits - fmt::formatted_size("{}", shape[0]), ' ');
  text.append(kAlignment - (kPrefixBytes + text.size() + 1) % kAlignment, ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xff),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(kMagic) + version_and_length + text;
}

}  // namespace polykern::io
