#include "host/workloads/drawing/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::workloads::drawing {
namespace {

std::string value_text(DType type, const std::byte* value) {
  std::string text;
  core::visit_type<std::uint8_t, std::uint16_t, std::uint32_t, float>(
      type, "a fractal", [&]<class T>(T) { text = fmt::format("{}", *reinterpret_cast<const T*>(value)); });
  return text;
}

}  // namespace

Verdict compare_rows(Rows rows, const AnyArray& drawn, std::uint32_t stride, const std::stop_token& stop,
                     const std::function<void(std::uint32_t row, std::byte* values)>& reference) {
  const HostView<const std::byte> bytes = drawn.read_bytes();
  const std::size_t row_bytes = bytes.size() / rows.count;
  const std::size_t value_bytes = size_of(drawn.dtype());
  const bool is_picture = drawn.shape().size() == 3;
  Verdict verdict{true, stride == 1 ? "all pixels" : fmt::format("one row in {}", stride)};
  std::uint32_t first_wrong = rows.count;
  std::mutex mutex;
  cpu::parallel_for(
      ceil_div(rows.count, stride), {.schedule = cpu::Schedule::dynamic}, [&](std::size_t turn) {
        if (stop.stop_requested()) throw Cancelled("the check was stopped");
        const auto row = static_cast<std::uint32_t>(turn * stride);
        std::vector<std::byte> expected(row_bytes);
        reference(rows.top + row, expected.data());
        const std::byte* got = bytes.data() + row * row_bytes;
        const auto same = static_cast<std::size_t>(
            std::mismatch(expected.begin(), expected.end(), got).first - expected.begin());
        const std::scoped_lock lock(mutex);
        if (same == row_bytes || row > first_wrong) return;
        first_wrong = row;
        const std::size_t at = same / value_bytes;
        verdict.right = false;
        verdict.detail = fmt::format(
            "{} in row {}, column {} is {}, not {}", is_picture ? "a colour" : "the count", rows.top + row,
            is_picture ? at / 3 : at, value_text(drawn.dtype(), got + at * value_bytes),
            value_text(drawn.dtype(), &expected[at * value_bytes]));
      });
  return verdict;
}

Case case_of(const Drawing& drawing, Fields parameters, std::vector<std::string> traits,
             double serial_seconds) {
  constexpr double kVerifySeconds = 0.25;  // beyond this, a sample of the rows is checked
  const AnyArray image = drawing.array_for(drawing.all_rows());
  core::require_host_memory(image.size_bytes(), "the fractal");
  const auto verify = [=] {
    const double stride = std::min<double>(std::ceil(serial_seconds / cpu::Threads::count() / kVerifySeconds),
                                           std::max(drawing.height / 4, 1U));
    // An odd stride meets every row of a tile.
    return drawing.verify(drawing.all_rows(), image, static_cast<std::uint32_t>(stride) | 1U, {});
  };
  return {.parameters = std::move(parameters),
          .outputs = {image},
          // Some variants skip steps, so no count of operations holds for all.
          .work = {.bytes = static_cast<double>(image.size_bytes()),
                   .arithmetic = DType::opaque,
                   .amount = static_cast<double>(drawing.width) * drawing.height,
                   .unit = "pixels",
                   .serial_seconds = serial_seconds},
          .run = [=](const Team& team,
                     const CallOptions& call) { drawing.draw(team, drawing.all_rows(), image, call); },
          .verify = verify,
          .traits = std::move(traits)};
}

Field size_field(const Drawing& drawing) {
  if (drawing.width == drawing.height) return {"size", drawing.width};
  return {"size", fmt::format("{}x{}", drawing.width, drawing.height)};
}

void check_size(Size size) {
  if (std::min(size.width, size.height) != 0 && std::max(size.width, size.height) <= kLongestSide) return;
  throw InputError(fmt::format("a fractal's sides must be from 1 to {} pixels, not {}x{}", kLongestSide,
                               size.width, size.height));
}

Size size_from(const Settings& settings, Size otherwise) {
  if (!settings.has("size")) return otherwise;
  const std::vector<std::size_t> sides = settings.extents("size");
  if (sides.empty() || sides.size() > 2)
    throw InputError(
        fmt::format("`size` must be a side, or WIDTHxHEIGHT, not \"{}\"", settings.text("size")));
  check_size({sides.front(), sides.back()});
  return {sides.front(), sides.back()};
}

std::uint32_t samples_from(const Settings& settings, std::uint32_t otherwise) {
  return static_cast<std::uint32_t>(settings.count("samples", otherwise, 1, kMostSamples));
}

DType level_type_from(const Settings& settings) {
  return settings.choice("bits", bit_depths()) == 0 ? DType::u8 : DType::u16;
}

bool is_on(const Settings& settings, const std::string& name) {
  constexpr std::size_t kWordsForOn = 5;
  return settings.has(name) &&
         settings.choice(name, {"true", "yes", "on", "1", "", "false", "no", "off", "0"}) < kWordsForOn;
}

std::vector<double> numbers_from(const Settings& settings, const std::string& name, std::size_t least,
                                 std::size_t most, std::string_view form) {
  const std::vector<std::string> parts = settings.list(name);
  if (parts.size() < least || parts.size() > most)
    throw InputError(fmt::format("`{}` must be {}, not \"{}\"", name, form, settings.text(name)));
  std::vector<double> numbers(most);
  std::ranges::transform(parts, numbers.begin(),
                         [&](const std::string& part) { return Settings{{name, part}}.real(name); });
  return numbers;
}

double real_from(const Settings& settings, const std::string& name, double otherwise, double least,
                 double most) {
  const double value = settings.real(name, otherwise);
  if (!settings.has(name) || (value >= least && value <= most)) return value;
  throw InputError(
      fmt::format("`{}` must be from {} to {}, not \"{}\"", name, least, most, settings.text(name)));
}

}  // namespace polykern::workloads::drawing
