// The values of flags and variables.
#include <algorithm>
#include <polykern/polykern.hpp>

#include "host/io/life_text.hpp"
#include "host/services/kernel/arguments.hpp"
#include "host/services/kernel/images.hpp"
#include "host/services/kernel/values.hpp"
#include "runtime/core/compiler_options.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/cuda/architecture.hpp"
#include "runtime/translate/translate.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

// A refusal takes far longer than a parse, so the first word picks one reader for the rest.
void setting(std::string_view bytes) {
  const std::string_view kind = bytes.substr(0, bytes.find(' '));
  const std::string value(bytes.substr(bytes.find(' ') + 1));
  const Settings settings{{"x", value}};
  if (kind == "count") settings.count("x");
  if (kind == "real") settings.real("x");
  if (kind == "bytes") describe_bytes(settings.bytes("x"));
  if (kind == "extents") settings.extents("x");
  if (kind == "list") settings.list("x");
  if (kind == "range") services::parse_range(value, {{"N", "12"}, {"TILE", "(N / 4)"}});
  if (kind == "image") services::with_format_words({}, value);
  if (kind == "for") cuda::architecture_named(value);
  if (kind == "stack") cpu::stack_bytes_from(value);
}

void rule(std::string_view bytes) {
  io::LifeHeader header;
  io::parse_life_rule(bytes, {}, header);
  const LifeRule read = header.rule.value_or(LifeRule());
  require_round_trip([&] { return LifeRule::parse(read.text()) == read; });
}

void selector(std::string_view bytes) {
  static const Runtime runtime({.cache_folder = "", .tuning_file = ""});
  if (!core::contains(bytes, "+")) runtime.devices(bytes);
  runtime.teams(bytes);
}

// One --arg, for the kind of parameter that its first letter picks.
void argument(std::string_view bytes) {
  static const std::vector<source::KernelSignature> kernels = source::parse_signatures(
      R"(kernel void a(global float4* x) {} kernel void b(global long* x) {} kernel void c(global uchar* x) {}
         kernel void d(local int* x) {} kernel void e(sampler_t x) {} kernel void f(image2d_t x) {}
         kernel void g(char x) {} kernel void h(ulong2 x) {} kernel void i(float3 x) {} kernel void j(double x) {}
         typedef struct { char a; float3 v[2]; struct { short p, q[2]; } in[2]; } S; kernel void k(S x) {})",
      {}, Language::opencl);
  static const services::ArgumentContext context{.names = {{"N", "12"}, {"TILE", "(N / 4)"}},
                                                 .image_formats = {{.normalized = true}}};
  const auto kernel = std::ranges::find(kernels, bytes.substr(0, 1), &source::KernelSignature::name);
  if (kernel == kernels.end()) return;
  bytes.remove_prefix(1);
  // Files have their own targets, and a large random array is a fair request that takes long.
  const std::vector<std::string> fields = core::split(bytes, ':');
  if (fields.size() > 1 && fields[0].starts_with("in")) return;
  if (fields.size() > 2 && fields[0] == "random" &&
      core::checked_bytes(services::parse_shape(fields[2], context.names), 1) > 1000)
    return;
  services::bind_arguments(*kernel, {std::string(bytes)}, context);
}

void options(std::string_view bytes) {
  const BuildOptions given{.opencl_options = std::string(bytes)};
  core::include_folders_of(given, false);
  core::undefined_macros(bytes);
  source::define_lines(core::macros_of(given, false));
  translate::compiler_options(bytes);
}

const Registration kFlags{{"argument", argument},
                          {"options", options},
                          {"rule", rule},
                          {"selector", selector},
                          {"setting", setting}};

}  // namespace
}  // namespace polykern::test::fuzz
