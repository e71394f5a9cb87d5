#include "host/io/life_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <polykern/error.hpp>

#include "host/io/text_cells.hpp"
#include "host/io/text_lines.hpp"
#include "runtime/core/text.hpp"

namespace polykern::io {
namespace {

constexpr std::size_t npos = std::string::npos;

std::int64_t number_in(std::string_view text) {
  std::int64_t value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
  if (error == std::errc::invalid_argument || end != last)
    throw InputError(fmt::format("{} is not a whole number", excerpt(text)));
  if (error != std::errc() || value > kMostLifeSide || value < -kMostLifeSide)
    throw InputError(
        fmt::format("{} is beyond the longest side of a board, {}", excerpt(text), kMostLifeSide));
  return value;
}

std::pair<std::int64_t, std::int64_t> point_in(std::string text) {
  std::ranges::replace(text, ',', ' ');
  const std::vector<std::string> parts = core::words(text);
  if (parts.size() != 2) throw InputError(fmt::format("{} is not a pair of coordinates", excerpt(text)));
  return {number_in(parts[0]), number_in(parts[1])};
}

class Scanner {
 public:
  Scanner(LifeOverrides overrides, const LifeRunSink& sink) : overrides_(overrides), sink_(sink) {}

  // False once the pattern has ended.
  bool take(std::string_view untrimmed) {
    const std::string_view line = core::trimmed(untrimmed);
    if (line.starts_with('#')) {
      remark(line);
    } else if (line.empty()) {
      if (format_ == Format::plaintext) ++y_;
    } else if (format_ == Format::rle) {
      return runs(line);
    } else if (format_ == Format::points) {
      const auto [x, y] = point_in(std::string(line));
      sink_(x, y, 1);
    } else if (!line.starts_with('!')) {
      if (format_ == Format::unknown) return first_line(untrimmed);
      picture_row(untrimmed);
    }
    return true;
  }

  LifeHeader finish() const {
    if (format_ == Format::unknown) throw InputError("it holds no pattern");
    if (!count_.empty()) throw InputError(fmt::format("it is cut off after the count {}", excerpt(count_)));
    return header_;
  }

 private:
  enum class Format { unknown, rle, plaintext, blocks, points };

  void remark(std::string_view line) {
    const std::vector<std::string> words = core::words(core::lower_case(line));
    const std::string rest(core::trimmed(line.substr(words[0].size())));
    if (words[0] == "#mcell" && format_ == Format::unknown)
      throw InputError("the MCell format is not supported; save it as RLE");
    if (words[0] == "#life" && format_ == Format::unknown && words.size() > 1) {
      if (words[1] != "1.05" && words[1] != "1.06")
        throw InputError(fmt::format("the format {} is not supported; 1.05 and 1.06 are", excerpt(line)));
      format_ = words[1] == "1.05" ? Format::blocks : Format::points;
    } else if (words[0] == "#p" && (format_ == Format::blocks || format_ == Format::unknown)) {
      std::tie(left_, y_) = point_in(rest.empty() ? "0 0" : rest);
      has_blocks_ = true;
    } else if (words[0] == "#r" && (line[1] == 'r' || format_ != Format::unknown || rest.find('/') != npos)) {
      parse_life_rule(rest, overrides_, header_);  // before RLE, "#R" with two numbers is a position
    } else if (words[0] == "#cxrle") {
      for (const std::string& word : words) {
        if (word.starts_with("pos=")) position_ = word.substr(4);
      }
    }
  }

  bool first_line(std::string_view untrimmed) {
    const std::string_view line = core::trimmed(untrimmed);
    const std::string packed = core::joined(core::words(core::lower_case(line)), "");
    if (line.starts_with("[M2]")) throw InputError("the macrocell format is not supported; save it as RLE");
    if (packed.starts_with("x=")) {
      format_ = Format::rle;
      left_ = y_ = 0;
      rle_header(line);
      return true;
    }
    const bool has_runs = line.find_first_of("$b!") != npos ||
                          (line.find_first_of("0123456789") != npos && line.find_first_of("ox") != npos);
    if (packed.find_first_not_of("0123456789+-,") == npos) {
      format_ = Format::points;
    } else if (has_runs && line.find_first_not_of("0123456789bo$!.Axyz ") >= line.find('!')) {
      format_ = Format::rle;
    } else if (packed.find_first_not_of(".o*x") == npos) {
      format_ = has_blocks_ ? Format::blocks : Format::plaintext;
    } else {
      throw InputError(fmt::format("{} is not RLE, plaintext, Life 1.05 or Life 1.06", excerpt(line)));
    }
    return take(untrimmed);
  }

  void rle_header(std::string_view line) {
    const std::size_t rule = core::lower_case(line).find("rule");
    if (rule != npos) {
      const std::size_t equals = line.find('=', rule);
      if (equals == npos) throw InputError("the header has no = after \"rule\"");
      parse_life_rule(core::trimmed(line.substr(equals + 1)), overrides_, header_);
    }
    std::string sizes = core::lower_case(line.substr(0, rule));
    std::ranges::replace_if(sizes, [](char c) { return c == '=' || c == ','; }, ' ');
    const std::vector<std::string> words = core::words(sizes);
    if (words.size() != 4 || words[2] != "y")
      throw InputError(
          fmt::format("the header {} is not like \"x = 3, y = 3, rule = B3/S23\"", excerpt(line)));
    header_.claimed = {number_in(words[1]), number_in(words[3])};
    if (header_.grid.width != 0 && !position_.empty()) header_.corner = point_in(position_);
  }

  bool runs(std::string_view line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char tag = line[at];
      // Old files mark notable cells with x, y or z. Before a capital, such a letter is part of a high state.
      const bool is_marked = tag >= 'p' && tag <= 'z' &&
                             line.substr(at + 1, 1).find_first_of("ABCDEFGHIJKLMNOPQRSTUVWX") == npos;
      if (tag >= '0' && tag <= '9') count_ += tag;
      if ((tag >= '0' && tag <= '9') || tag == ' ' || tag == '\t') continue;
      const std::int64_t length = count_.empty() ? 1 : number_in(std::exchange(count_, {}));
      if (tag == '!') return false;
      if (tag == '$') {
        y_ += length;
        x_ = 0;
      } else if (tag == 'o' || tag == 'A' || is_marked) {
        if (length != 0) sink_(x_, y_, length);
        x_ += length;
      } else if (tag == 'b' || tag == '.') {
        x_ += length;
      } else {
        refuse_character(tag, "b, o, $ or !; more than two states are not supported");
      }
      if (std::max(x_, y_) > kMostLifeSide)
        throw InputError(fmt::format("its runs pass the longest side of a board, {}", kMostLifeSide));
    }
    return true;
  }

  void picture_row(std::string_view line) {
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    for (std::int64_t x = left_; const char cell : line) {
      if (std::string_view("Oo*Xx").find(cell) != npos) {
        sink_(x, y_, 1);
      } else if (cell != '.') {
        refuse_character(cell, "a dot for a dead cell, or O or * for a live one");
      }
      ++x;
    }
    ++y_;
    if (format_ != Format::plaintext) return;
    const std::int64_t width = header_.claimed.value_or(LifeExtent()).width;
    header_.claimed = {std::max(width, static_cast<std::int64_t>(line.size())), y_};
  }

  [[noreturn]] static void refuse_character(char found, std::string_view expected) {
    const std::string shown = found >= ' ' && found <= '~'
                                  ? fmt::format("\"{}\"", found)
                                  : fmt::format("byte {}", static_cast<unsigned char>(found));
    throw InputError(fmt::format("{} is not {}", shown, expected));
  }

  LifeOverrides overrides_;
  const LifeRunSink& sink_;
  Format format_ = Format::unknown;
  LifeHeader header_;
  std::string position_;
  std::string count_;  // may be cut by the end of a line
  bool has_blocks_ = false;
  std::int64_t left_ = 0;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
};

}  // namespace

LifeHeader scan_life_text(const std::filesystem::path& path, LifeOverrides overrides,
                          const LifeRunSink& sink) {
  LineReader lines(path);
  Scanner scanner(overrides, sink);
  const auto with_place = [&](const auto& action) {
    try {
      return action();
    } catch (const InputError& error) {
      fail_at_line(path, std::max<std::size_t>(lines.line_number(), 1), error.what());
    }
  };
  std::string line;
  for (bool more = true; more && lines.next(line);) more = with_place([&] { return scanner.take(line); });
  return with_place([&] { return scanner.finish(); });
}

}  // namespace polykern::io
