#include "host/workloads/zoom/locations.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <cmath>
#include <map>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/number.hpp"
#include "host/io/text_lines.hpp"
#include "host/workloads/drawing/drawing.hpp"
#include "host/workloads/zoom/decimal.hpp"
#include "host/workloads/zoom/reference.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::zoom {
namespace {

constexpr std::size_t kLongestLocationFile = 4 * core::kMiB;

// A file's values as text, by key in lower case, each with its line for messages.
class Entries {
 public:
  explicit Entries(std::filesystem::path path) : path_(std::move(path)) {}

  void add(std::string_view key, std::string value, std::size_t line) {
    entries_[core::lower_case(key)] = {std::move(value), line};
  }
  bool has(std::string_view key) const { return entries_.contains(core::lower_case(key)); }
  std::string text(std::string_view key, std::string_view otherwise) const {
    return std::string(has(key) ? entry(key).value : otherwise);
  }

  Decimal decimal(const std::string& key, std::string_view otherwise, bool is_positive = false) const {
    try {
      Decimal value(key, text(key, otherwise));
      if (is_positive) value.require_positive();
      return value;
    } catch (const InputError& error) {
      std::string cause = error.what();
      std::erase(cause, '`');  // it is a key, and no flag
      refuse(key, cause);
    }
  }

  std::size_t count(const std::string& key, std::size_t otherwise, std::size_t most) const {
    const double value =
        has(key) ? io::number_from<double>(entry(key).value).value_or(0) : static_cast<double>(otherwise);
    if (value >= 1 && value <= static_cast<double>(most) && value == std::trunc(value))
      return static_cast<std::size_t>(value);
    refuse(key, fmt::format("{} must be a whole number from 1 to {}, not \"{:.60}\"", key, most,
                            entry(key).value));
  }

  // The flag spares a file whose own number is past the limit.
  std::size_t iterations(const std::string& key, std::size_t otherwise, const Settings& given) const {
    return given.has("iterations") ? otherwise : count(key, otherwise, kMostDeepIterations);
  }

  bool differs(const std::string& key, double usual) const {
    const std::string value = text(key, "");
    return has(key) && (value == "true" ? 1 : value == "false" ? 0 : decimal(key, "").nearest()) != usual;
  }

  void require_mandelbrot(const std::string& key, double usual) const {
    if (differs(key, usual))
      refuse(key, fmt::format("{} is {:.60}, and only the Mandelbrot set's locations can be drawn", key,
                              entry(key).value));
  }

  void notice_unused(const std::string& key, double usual, const Monitor& monitor) const {
    if (differs(key, usual))
      monitor.notice(fmt::format("{}:{}: {} is not applied, so the place is seen upright and unstretched",
                                 path_.string(), entry(key).line, key));
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const {
    io::fail_at_line(path_, entry(key).line, cause);
  }

 private:
  struct Entry {
    std::string value;
    std::size_t line;
  };
  const Entry& entry(std::string_view key) const { return entries_.at(core::lower_case(key)); }

  std::filesystem::path path_;
  std::map<std::string, Entry> entries_;
};

// In both programs, a zoom of 1 shows a height of 4.
Settings settings_at(const Decimal& re, const Decimal& im, const Decimal& zoom, std::size_t iterations,
                     drawing::Size size) {
  return {
      {"name", "mandelbrot"},
      {"center", re.text() + ',' + im.text()},
      {"span", divided_by(4.0 * static_cast<double>(size.width) / static_cast<double>(size.height), zoom)},
      {"iterations", std::to_string(iterations)},
      {"size", fmt::format("{}x{}", size.width, size.height)}};
}

Settings read_kfr(const std::filesystem::path& path, const Settings& given, const Monitor& monitor) {
  Entries entries(path);
  std::size_t number = 0;
  for (const std::string& line : core::split(io::read_text(path, kLongestLocationFile), '\n')) {
    ++number;
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos) {
      entries.add(core::trimmed(line.substr(0, colon)), std::string(core::trimmed(line.substr(colon + 1))),
                  number);
    } else if (!line.empty() && line.find_first_not_of("0123456789eE+-.") == std::string::npos) {
      io::fail_at_line(path, number, "these digits have no key; a number must be on one line");
    }
  }
  for (const char* key : {"Re", "Im", "Zoom"}) {
    if (!entries.has(key))
      throw InputError(fmt::format("{} has no line \"{}: ...\", which a location needs", path.string(), key));
  }
  for (const char* key : {"FractalType", "UseHybridFormula", "SeedR", "SeedI", "FactorAI"})
    entries.require_mandelbrot(key, 0);
  entries.require_mandelbrot("FactorAR", 1);
  entries.require_mandelbrot("Power", 2);
  for (const char* key : {"Rotate", "RotateAngle", "StretchAmount", "ExponentialMap"})
    entries.notice_unused(key, 0, monitor);
  entries.notice_unused("Ratio", 360, monitor);
  const drawing::Size size{entries.count("ImageWidth", 1280, drawing::kLongestSide),
                           entries.count("ImageHeight", 720, drawing::kLongestSide)};
  return settings_at(entries.decimal("Re", ""), entries.decimal("Im", ""), entries.decimal("Zoom", "", true),
                     entries.iterations("Iterations", 1000, given), drawing::size_from(given, size));
}

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string())
    return core::joined(core::words(text->get()), "");  // long numbers are wrapped
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return "...";
}

Settings read_f3(const std::filesystem::path& path, const Settings& given, const Monitor& monitor) {
  toml::table file;
  try {
    file = toml::parse(io::read_text(path, kLongestLocationFile));
  } catch (const toml::parse_error& error) {
    io::fail_at_line(path, error.source().begin.line, error.description());
  }
  Entries entries(path);
  const auto add_table = [&](std::string_view name, const toml::node& node) {
    if (!node.is_table()) return;
    for (const auto& [key, value] : *node.as_table())
      entries.add(fmt::format("{}.{}", name, key.str()), text_of(value), value.source().begin.line);
  };
  for (const auto& [name, node] : file) add_table(name.str(), node);
  // Fraktaler 3 leaves out whatever has its default value.
  if (!file["location"].is_table() && file["program"].value_or(std::string()) != "fraktaler-3")
    throw InputError(fmt::format("{} has no location, so it is not a file of Fraktaler 3", path.string()));
  for (std::size_t index = 0; file["formula"][index]; ++index) {
    add_table("formula", *file["formula"][index].node());
    for (const char* key : {"formula.abs_x", "formula.abs_y", "formula.neg_x", "formula.neg_y"})
      entries.require_mandelbrot(key, 0);
    entries.require_mandelbrot("formula.power", 2);
    if (entries.text("formula.opcodes", "sqradd") != "sqradd")
      entries.refuse("formula.opcodes", "only the Mandelbrot set's locations can be drawn");
  }
  for (const char* key :
       {"transform.rotate", "transform.reflect", "transform.stretch_amount", "transform.exponential_map"})
    entries.notice_unused(key, 0, monitor);
  const drawing::Size size{entries.count("image.width", 1024, drawing::kLongestSide),
                           entries.count("image.height", 576, drawing::kLongestSide)};
  return settings_at(entries.decimal("location.real", "0"), entries.decimal("location.imag", "0"),
                     entries.decimal("location.zoom", "1", true),
                     entries.iterations("bailout.iterations", 1024, given), drawing::size_from(given, size));
}

}  // namespace

Settings read_location(const std::filesystem::path& path, const Settings& given, const Monitor& monitor) {
  return (io::extension_of(path) == ".kfr" ? read_kfr : read_f3)(path, given, monitor);
}

}  // namespace polykern::workloads::zoom
