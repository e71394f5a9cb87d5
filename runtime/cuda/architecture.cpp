#include "runtime/cuda/architecture.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::cuda {
namespace {

constexpr int kFirstWithOwnInstructions = 90;
constexpr int kFirstWithFamily = 100;
// From here on a number is a slip, such as sm_900 for sm_90, and no architecture to come.
constexpr int kFirstImplausible = 200;

// The KiB of shared memory that a block can opt in to, by compute capability.
const std::map<int, std::size_t>& known_architectures() {
  static const auto& known = *new std::map<int, std::size_t>{
      {30, 48},  {32, 48},   {35, 48},   {37, 48},   {50, 48},   {52, 48},  {53, 48},  {60, 48}, {61, 48},
      {62, 48},  {70, 96},   {72, 96},   {75, 64},   {80, 163},  {86, 99},  {87, 163}, {88, 99}, {89, 99},
      {90, 227}, {100, 227}, {101, 227}, {103, 227}, {110, 227}, {120, 99}, {121, 99}};
  return known;
}

}  // namespace

Architecture architecture_named(std::string_view name) {
  constexpr std::string_view kPrefix = "sm_";
  const std::string text = core::lower_case(core::trimmed(name));
  std::string_view digits =
      std::string_view(text).substr(text.starts_with(kPrefix) ? kPrefix.size() : text.size());
  Architecture architecture;
  if (digits.ends_with('a') || digits.ends_with('f')) {
    architecture.suffix = digits.back();
    digits.remove_suffix(1);
  }
  if (digits.size() < 2 || digits.size() > 3 || digits.find_first_not_of("0123456789") != digits.npos) {
    throw InputError(fmt::format(
        "`for` takes one of NVIDIA's architectures, such as sm_75, sm_90a or sm_120, not \"{}\"", name));
  }
  std::from_chars(digits.data(), digits.data() + digits.size(), architecture.number);

  const std::map<int, std::size_t>& known = known_architectures();
  if (known.contains(architecture.number)) {
    architecture.local_memory_bytes = known.at(architecture.number) * core::kKiB;
  } else if (architecture.number >= kFirstImplausible) {
    throw InputError(
        fmt::format("there is no architecture {}; the newest known is sm_{}", text, known.rbegin()->first));
  } else if (architecture.number < kFirstWithFamily) {  // the later families still grow
    throw InputError(fmt::format("there is no architecture {}; the next is sm_{}", text,
                                 known.upper_bound(architecture.number)->first));
  }
  const int first = architecture.suffix == 'a' ? kFirstWithOwnInstructions : kFirstWithFamily;
  if (architecture.suffix != 0 && architecture.number < first) {
    throw InputError(fmt::format("there is no architecture {}: the suffix {} starts with sm_{}", text,
                                 architecture.suffix, first));
  }
  return architecture;
}

}  // namespace polykern::cuda
