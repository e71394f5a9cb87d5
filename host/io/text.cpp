#include "host/io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/text_cells.hpp"
#include "host/io/text_layout.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::io {
namespace {

// Of a decimal that is out of range: from_chars does not say at which end.
bool is_below_one(std::string_view decimal) {
  const std::string_view digits = decimal.substr(0, decimal.find_first_of("eE"));
  std::string_view power = decimal.substr(std::min(digits.size() + 1, decimal.size()));
  if (power.starts_with('+')) power.remove_prefix(1);
  double exponent = 0;
  std::from_chars(power.data(), power.data() + power.size(), exponent);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  return exponent + static_cast<double>(point) < static_cast<double>(digits.find_first_of("123456789"));
}

// False unless the whole text is a number that T holds, after rounding if T is a floating type.
template <class T>
bool parse(std::string_view text, T& value) {
  if constexpr (std::is_same_v<T, Half>) {
    double real = 0;
    if (!parse(text, real)) return false;
    value = T(real);
    return std::isinf(static_cast<float>(value)) == std::isinf(real);
  } else if constexpr (core::is_complex(dtype_of<T>)) {
    typename T::value_type real = 0;
    if (!parse(text, real)) return false;
    value = T(real);
    return true;
  } else {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool whole_text = end == text.data() + text.size();
    if (whole_text && error == std::errc()) return true;
    if constexpr (std::is_integral_v<T>) {
      double real = 0;  // 3.0 and 1e3 are whole too, as far as a double can tell
      if (!parse(text, real) || real != std::trunc(real) || std::fabs(real) >= 0x1p53) return false;
      value = static_cast<T>(static_cast<std::int64_t>(real));
      return static_cast<double>(value) == real;
    } else {
      if (!whole_text || error != std::errc::result_out_of_range || !is_below_one(text)) return false;
      value = text.starts_with('-') ? -T{0} : T{0};
      return true;
    }
  }
}

using Store = bool (*)(std::string_view text, std::byte* element);

Store store_for(DType type) {
  Store store = nullptr;
  core::visit_number_type(type, "text", [&]<class T>(T) {
    store = [](std::string_view text, std::byte* element) {
      return parse(text, *reinterpret_cast<T*>(element));
    };
  });
  return store;
}

// A file has one decimal mark, and some number in it must show that the mark is not a thousands separator.
class DecimalMark {
 public:
  DecimalMark(std::filesystem::path path, char separator)
      : path_(std::move(path)), usual_(separator == ';' ? ',' : '.') {}

  void see(std::string_view cell, std::size_t line) {
    const char mark = cell.find('.') != std::string_view::npos   ? '.'
                      : cell.find(',') != std::string_view::npos ? ','
                                                                 : '\0';
    if (mark == '\0') return;
    if (mark_ == '\0') {
      mark_ = mark;
      first_cell_ = cell;
      first_line_ = line;
    }
    if (mark != mark_) {
      fail_at_line(
          path_, line,
          fmt::format(
              "{} and {} on line {} have different decimal marks; use one, and no thousands separators",
              excerpt(cell), excerpt(first_cell_), first_line_));
    }
    certain_ = certain_ || mark == usual_ || !could_be_thousands(cell, mark);
  }

  void require_certain() const {
    if (mark_ == '\0' || certain_) return;
    fail_at_line(path_, first_line_,
                 fmt::format("{} may hold a decimal mark or a thousands separator; write decimals with '{}' "
                             "in this file, and no thousands separators",
                             excerpt(first_cell_), usual_));
  }

 private:
  std::filesystem::path path_;
  char usual_;
  char mark_ = '\0';
  bool certain_ = false;
  std::string first_cell_;
  std::size_t first_line_ = 0;
};

bool is_written_whole(std::string_view cell) {
  return std::ranges::all_of(cell, [](char c) { return c == '-' || (c >= '0' && c <= '9'); });
}

// Identifiers and time stamps in nanoseconds are whole numbers whose last digits matter.
bool rounds_whole_number(std::string_view cell, DType type, const std::byte* element) {
  const bool is_double = core::part_of(type) == DType::f64;
  const std::size_t digits_that_always_fit = is_double ? 15 : type == DType::f16 ? 3 : 7;
  if (cell.size() <= digits_that_always_fit || core::is_integer(type)) return false;
  cell.remove_prefix(std::min(cell.find_first_not_of("-0"), cell.size()));
  if (cell.empty() || !is_written_whole(cell)) return false;
  const double value = is_double            ? *reinterpret_cast<const double*>(element)
                       : type == DType::f16 ? static_cast<float>(*reinterpret_cast<const Half*>(element))
                                            : *reinterpret_cast<const float*>(element);
  return fmt::format("{:.0f}", std::fabs(value)) != cell;
}

// Returns a notice of lost digits, or nothing.
std::string read_cells(const std::filesystem::path& path, const TextLayout& layout, const AnyArray& table,
                       TextFacts& facts) {
  const Store store = store_for(table.dtype());
  const std::size_t element_bytes = size_of(table.dtype());
  const HostView<std::byte> elements = table.write_bytes();
  std::byte* element = elements.data();
  RowReader rows(path);
  DecimalMark mark(path, layout.separator);
  Cells cells;
  std::string scratch;
  std::string notice;
  while (element != elements.end() && rows.next()) {
    if (rows.line() < layout.first_line || is_comment(rows.text())) continue;
    split_cells(rows.text(), layout.separator, cells);
    if (cells.size() != layout.margin + layout.columns) break;
    for (std::size_t column = layout.margin; column < cells.size(); ++column, element += element_bytes) {
      const std::string_view cell = cells[column];
      const std::string_view number = plain_number(cell, scratch);
      if (!store(number, element)) {
        fail_at_line(path, rows.line(),
                     fmt::format("column {} {}", column + 1,
                                 is_number(cell) ? fmt::format("holds {}, which does not fit {}",
                                                               excerpt(cell), name_of(table.dtype()))
                                                 : why_not_a_number(cell)));
      }
      mark.see(cell, rows.line());
      facts.all_whole = facts.all_whole && is_written_whole(number);
      if (notice.empty() && rounds_whole_number(number, table.dtype(), element)) {
        notice =
            fmt::format("{}:{}: {} loses its last digits in {}; a .npy file of integers keeps up to 64 bits",
                        path.string(), rows.line(), excerpt(cell), name_of(table.dtype()));
      }
    }
  }
  if (element != elements.end())
    throw InputError(fmt::format("{}: it changed while it was being read", path.string()));
  mark.require_certain();
  return notice;
}

using Print = void (*)(const std::byte* element, std::string& text);

template <class T>
void print(const std::byte* element, std::string& text) {
  using Printed = std::conditional_t<std::is_same_v<T, Half>, float, T>;
  std::array<char, 32> digits{};
  const auto value = static_cast<Printed>(*reinterpret_cast<const T*>(element));
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

}  // namespace

AnyArray read_text(const std::filesystem::path& path, const LoadOptions& options, TextFacts& facts) {
  TextLayout layout = survey_text(path);
  const DType type = options.type.value_or(DType::f64);
  const Shape shape{layout.rows, layout.columns};
  core::require_host_memory(core::checked_bytes(shape, size_of(type)), path.string());
  AnyArray table(type, shape);
  std::string rounded = read_cells(path, layout, table, facts);
  facts.lost_digits = !rounded.empty();
  if (facts.lost_digits) layout.notices.push_back(std::move(rounded));
  if (options.on_notice) {
    for (const std::string& notice : layout.notices) options.on_notice(notice);
  }
  return table;
}

void require_fits_text(const std::filesystem::path& path, DType type, const Shape& shape) {
  const std::string_view obstacle = core::is_complex(type)               ? "complex numbers"
                                    : shape.size() > 2                   ? "more than two dimensions"
                                    : core::checked_bytes(shape, 1) == 0 ? "an empty array"
                                                                         : "";
  if (obstacle.empty()) return;
  throw InputError(fmt::format("cannot write {}: text cannot hold {}; use .npy", path.string(), obstacle));
}

void write_text(os::AtomicFile& file, std::string_view extension, const AnyArray& array) {
  const char separator = extension == ".csv" ? ',' : extension == ".tsv" ? '\t' : ' ';
  const std::size_t columns = array.shape().size() == 2 ? array.shape()[1] : 1;
  const std::size_t element_bytes = size_of(array.dtype());
  Print print_element = nullptr;
  core::visit_number_type(array.dtype(), "text", [&]<class T>(T) {
    if constexpr (!core::is_complex(dtype_of<T>)) print_element = print<T>;
  });

  const HostView<const std::byte> elements = array.read_bytes();
  std::string text;
  for (std::size_t index = 0; index < array.size(); ++index) {
    print_element(elements.data() + index * element_bytes, text);
    text += (index + 1) % columns == 0 ? '\n' : separator;
    if (text.size() < 64 * core::kKiB) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
}

}  // namespace polykern::io
