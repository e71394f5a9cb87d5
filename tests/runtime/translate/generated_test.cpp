// Generated expressions give the same results translated as on PoCL.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <future>
#include <map>

#include "runtime/core/emulators.hpp"
#include "runtime/translate/builtin_table.hpp"
#include "tests/runtime/translate/generator.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test::generator {
namespace {

constexpr std::size_t kSamples = 128;
/// PoCL's time grows faster than a program's length.
constexpr std::size_t kCasesInProgram = 200;

/// The variables of some cases: for each an array of samples, in one buffer.
struct Batch {
  std::span<const Case> cases;
  std::map<const Variable*, std::size_t> offsets{};
  Array<std::uint8_t> inputs{};

  static std::size_t stride(const Variable& variable) {
    return std::bit_ceil(variable.lanes * size_of(variable.element));
  }
  std::size_t place(const Variable& variable, std::size_t sample, int lane) const {
    return offsets.at(&variable) + sample * stride(variable) + lane * size_of(variable.element);
  }
};

Batch batch_of(std::span<const Case> cases, Random& random) {
  Batch batch{cases};
  std::vector<std::uint8_t> bytes;
  for (const Case& one : cases) {
    for (const Variable& variable : one.variables) {
      batch.offsets[&variable] = bytes.size();
      bytes.resize(bytes.size() + kSamples * Batch::stride(variable));
      for (std::size_t index = 0; index < kSamples * variable.lanes; ++index) {
        const std::uint64_t bits = draw(random, variable);
        const std::size_t place = batch.place(variable, index % kSamples, static_cast<int>(index / kSamples));
        std::memcpy(&bytes[place], &bits, size_of(variable.element));
      }
    }
  }
  batch.inputs = Array<std::uint8_t>::copy_of(bytes);
  return batch;
}

/// PoCL has no arithmetic on halves, so it computes them as floats.
std::string block_of(const Batch& batch, const Case& one, bool for_pocl) {
  const bool separates = for_pocl && one.separate_lanes != 0;
  std::string before;
  std::string after;
  for (const Variable& variable : one.variables) {
    const std::string type =
        type_name(variable.element, variable.is_pointer || separates ? 1 : variable.lanes);
    const std::string address =
        fmt::format("(global {}*)(data + {} + i * {}){}", type, batch.offsets.at(&variable),
                    Batch::stride(variable), separates && variable.lanes > 1 ? " + lane" : "");
    std::pair forms("{0} {1} = *({2}); ", " *({2}) = {1};");
    if (for_pocl && variable.element == DType::f16)
      forms = {"float {1} = vload_half(0, {2}); ", " vstore_half({1}, 0, {2});"};
    if (variable.is_pointer) forms = {"global {0}* {1} = {2}; ", ""};
    before += fmt::format(fmt::runtime(forms.first), type, variable.name, address);
    if (variable.is_result()) after += fmt::format(fmt::runtime(forms.second), type, variable.name, address);
  }
  const std::string loop =
      separates ? fmt::format("for (int lane = 0; lane < {}; ++lane) ", one.separate_lanes) : "";
  return fmt::format("{}{{ {}{};{} }}", loop, before, one.statement, after);
}

Array<std::uint8_t> results_on(const Device& device, const Batch& batch) {
  const bool for_pocl = core::is_pocl(device.info());
  std::string source = "#pragma OPENCL FP_CONTRACT OFF\n";
  if (!for_pocl) source += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  std::string calls;
  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    source += fmt::format("__attribute__((noinline)) void case{}(global uchar* data, size_t i) {{ {} }}\n",
                          index, block_of(batch, batch.cases[index], for_pocl));
    calls += fmt::format("case{}(data, get_global_id(0));\n", index);
  }
  source += fmt::format("kernel void cases(global uchar* data) {{\n{}}}\n", calls);
  // Unoptimised, PoCL builds sooner.
  const std::string options = for_pocl ? "-w -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable" : "";
  const Array<std::uint8_t> data = batch.inputs.clone();
  device.build(source, {.opencl_options = options})
      .kernel("cases")
      .launch({.global = kSamples, .local = 1}, inout(data));
  return data;
}

bool agree(DType element, long double a, long double b, Tolerance tolerance) {
  if (core::is_integer(element)) return a == b;
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  if (a == b) return std::signbit(a) == std::signbit(b) || tolerance.either_zero;
  const auto [digits, top] = element == DType::f16   ? std::pair(10, 15)
                             : element == DType::f32 ? std::pair(23, 127)
                                                     : std::pair(52, 1023);
  // Infinity is one step past the largest number.
  const long double end = std::ldexp(1.0L, top + 1);
  const int exponent = std::clamp(std::ilogb(std::max(std::abs(a), std::abs(b))), 1 - top, top);
  return std::abs(std::clamp(a, -end, end) - std::clamp(b, -end, end)) <=
         2 * std::max<long double>(tolerance.ulps * std::ldexp(1.0L, exponent - digits), tolerance.absolute);
}

/// The first sample on which the results differ, if any.
std::string difference(const Batch& batch, const Case& one, const std::uint8_t* expected,
                       const std::uint8_t* actual) {
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const auto value = [&](const std::uint8_t* data, const Variable& variable, int lane) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, data + batch.place(variable, sample, lane), size_of(variable.element));
      return value_of(variable.element, bits);
    };
    const auto shown = [&](const std::uint8_t* data, const Variable& variable) {
      std::vector<std::string> lanes;
      for (int lane = 0; lane < variable.lanes; ++lane) {
        const long double x = value(data, variable, lane);
        lanes.push_back(core::is_integer(variable.element) ? fmt::format("{:.0f}", x)
                                                           : fmt::format("{}", static_cast<double>(x)));
      }
      return fmt::format("{} {} = {}", type_name(variable.element), variable.name, core::joined(lanes));
    };
    for (const Variable& result : one.variables) {
      for (int lane = 0; result.is_result() && lane < result.lanes; ++lane) {
        if (agree(result.element, value(expected, result, lane), value(actual, result, lane), one.tolerance))
          continue;
        std::string text = fmt::format("{} differs in lane {}", one.statement, lane);
        for (const Variable& input : one.variables) {
          if (!input.is_result()) text += "\n  with " + shown(expected, input);
        }
        return fmt::format("{}\n  PoCL has {}\n  translated, {}", text, shown(expected, result),
                           shown(actual, result));
      }
    }
  }
  return {};
}

void check_against_pocl(std::vector<Case> (*generate)(Random&)) {
  if (skip_on_simulator()) return;
  const std::vector<Device> all = guarded_runtime().devices("all");
  const auto pocl =
      std::ranges::find_if(all, [](const Device& device) { return core::is_pocl(device.info()); });
  REQUIRE_MESSAGE(pocl != all.end(), "no PoCL device: install pocl-opencl-icd");
  std::vector<Device> targets = devices();
  std::erase_if(targets, [](const Device& device) {
    return device.info().backend != Backend::openmp && device.info().backend != Backend::cuda;
  });
  if (targets.empty()) return skip("with no CUDA device, and without openmp");
  const std::uint64_t seed = test_seed(12);
  Random random(seed);
  const std::vector<Case> cases = generate(random);
  for (std::size_t first = 0; first < cases.size(); first += kCasesInProgram) {
    const Batch batch =
        batch_of(std::span(cases).subspan(first, std::min(kCasesInProgram, cases.size() - first)), random);
    const auto expected =
        std::async(std::launch::async, [&] { return results_on(*pocl, batch).read(); }).share();
    for (const Device& device : targets) {
      INFO("on ", device.info().id, " with POLYKERN_TEST_SEED=", seed);
      const auto actual = results_on(device, batch).read();
      for (const Case& one : batch.cases) {
        const std::string found = difference(batch, one, expected.get().data(), actual.data());
        CHECK_MESSAGE(found.empty(), found);
      }
    }
  }
}

TEST_CASE("translated built-in functions agree with PoCL's") { check_against_pocl(builtin_cases); }

TEST_CASE("translated trees of operators agree with PoCL's") { check_against_pocl(operator_cases); }

TEST_CASE("the generator calls every pure function of the translator's table") {
  Random random;
  std::string statements;
  for (const Case& one : builtin_cases(random)) statements += one.statement;
  // The table does not list its names, but each is a word of its source.
  std::string table = contents_of(POLYKERN_SOURCE_DIR "/runtime/translate/builtin_table.cpp");
  std::ranges::replace(table, '"', ' ');
  for (const std::string& name : core::words(table)) {
    for (const translate::Builtin& builtin : translate::builtins_named(name)) {
      using enum translate::Builtin::Form;
      if (builtin.form == item || builtin.form == effect || builtin.elements.empty()) continue;
      CHECK_MESSAGE(core::contains(statements, "= " + name + '('), name,
                    " needs a rule in generator_builtins.cpp");
    }
  }
}

}  // namespace
}  // namespace polykern::test::generator
