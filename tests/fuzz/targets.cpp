#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <polykern/polykern.hpp>
#include <polykern/results.hpp>
#include <polykern/settings.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/io/png_reader.hpp"
#include "host/io/records.hpp"
#include "host/services/kernel/arguments.hpp"
#include "host/services/kernel/values.hpp"
#include "host/workloads/drawing/palette.hpp"
#include "host/workloads/flame/flam3.hpp"
#include "host/workloads/flame/flame.hpp"
#include "host/workloads/formula/formula.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "host/workloads/zoom/locations.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/kernel_tuning.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/tuning.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "runtime/source/includes.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

const TemporaryFolder& folder() {
  static const TemporaryFolder one;
  return one;
}

template <class Action>
bool accepted(Action&& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

template <class Check>
void require_round_trip(Check&& comes_back) {
  bool same = false;
  if (!accepted([&] { same = comes_back(); }) || !same)
    throw std::logic_error("what was saved did not come back");
}

bool same(const AnyArray& one, const AnyArray& other) {
  return one.dtype() == other.dtype() && one.shape() == other.shape() &&
         std::ranges::equal(one.read_bytes(), other.read_bytes());
}

void npy(std::string_view bytes) {
  const std::filesystem::path file = folder().write("in.npy", bytes);
  if (const auto loaded = io::load_array_or_records(file);
      const auto* records = std::get_if<io::Records>(&loaded)) {
    return require_round_trip([&] {
      io::save_together({{folder() / "out.npy", records->bytes, records->descr}});
      return same(std::get<io::Records>(io::load_array_or_records(folder() / "out.npy")).bytes,
                  records->bytes);
    });
  }
  const AnyArray array = load(file);
  accepted([&] { load<std::int16_t>(file); });
  accepted([&] { load_life(file); });
  require_round_trip([&] {
    save(folder() / "out.npy", array);
    return same(load(folder() / "out.npy"), array);
  });
}

void png(std::string_view bytes) {
  const AnyArray picture = io::decode_png(folder().write("in.png", bytes));
  require_round_trip([&] {
    io::save_together({{folder() / "out.png", picture}}, io::argument_extensions());
    return same(io::decode_png(folder() / "out.png"), picture);
  });
}

void text(std::string_view bytes) {
  const std::filesystem::path file = folder().write("in.csv", bytes);
  const AnyArray table = io::load_table(file);
  accepted([&] { load<std::int64_t>(file); });
  require_round_trip([&] {
    save(folder() / "out.tsv", table);
    const AnyArray again = io::load_table(folder() / "out.tsv");
    return again.shape() == table.shape() && difference(again, table, {0, 0}).count == 0;
  });
}

void life(std::string_view bytes) {
  const LifePattern pattern = load_life(folder().write("in.rle", bytes), 70, 41);
  require_round_trip([&] {
    save_life(folder() / "out.rle", pattern);
    const LifePattern again = load_life(folder() / "out.rle", 70, 41);
    return same(again.board.words(), pattern.board.words()) &&
           again.rule.value_or(LifeRule()) == pattern.rule.value_or(LifeRule());
  });
}

void selector(std::string_view bytes) {
  static const Runtime runtime({.cache_folder = "", .tuning_file = ""});
  const Settings settings{{"x", std::string(bytes)}};
  accepted([&] { settings.count("x"); });
  accepted([&] { settings.real("x"); });
  accepted([&] { settings.bytes("x"); });
  accepted([&] { settings.extents("x"); });
  if (!accepted([&] { runtime.team(bytes); })) runtime.devices(bytes);
}

// One --arg, tried on a parameter of every kind.
void argument(std::string_view bytes) {
  static const std::vector<source::KernelSignature> kernels = source::parse_signatures(
      R"(kernel void a(global float4* x) {} kernel void b(global long* x) {} kernel void c(global uchar* x) {}
         kernel void d(local int* x) {} kernel void e(sampler_t x) {} kernel void f(image2d_t x) {}
         kernel void g(char x) {} kernel void h(ulong2 x) {} kernel void i(float3 x) {} kernel void j(double x) {}
         typedef struct { char a; float3 v[2]; struct { short p, q[2]; } in[2]; } S; kernel void k(S x) {})",
      {}, Language::opencl);
  const services::ArgumentContext context{.names = {{"N", "12"}, {"TILE", "(N / 4)"}},
                                          .image_formats = {{.normalized = true}}};
  accepted([&] { services::parse_range(bytes, context.names); });
  // Files have their own targets, and a large random array is a fair request that takes long.
  const std::vector<std::string> fields = core::split(bytes, ':');
  if (fields.size() > 1 && fields[0].starts_with("in")) throw InputError("a file");
  if (fields.size() > 2 && fields[0] == "random" &&
      core::checked_bytes(services::parse_shape(fields[2], context.names), 1) > 1000)
    throw InputError("large");
  const auto binds = [&](const source::KernelSignature& kernel) {
    return accepted([&] { services::bind_arguments(kernel, {std::string(bytes)}, context); });
  };
  if (std::ranges::count_if(kernels, binds) == 0) throw InputError("it fits no parameter");
}

// Form feeds part the files 0.h, 1.h and so on. The first is the one built.
void kernel(std::string_view bytes) {
  const std::vector<std::string> files = core::split(bytes, '\f');
  const auto resolve = [&](std::string_view name, std::string_view, bool) -> std::optional<source::File> {
    const std::size_t number = name.empty() ? files.size() : static_cast<std::size_t>(name[0] - '0');
    if (number >= files.size()) return std::nullopt;
    return source::File{std::to_string(number) + ".h", files[number]};
  };
  const std::string expanded = source::expand_includes({"0.h", files.empty() ? "" : files[0]}, resolve);
  if (core::contains(bytes, "__global__")) {
    for (const source::KernelSignature& found : source::parse_signatures(expanded, {}, Language::cuda)) {
      if (found.is_template)
        accepted([&] { source::resolve_signature(expanded, {}, found.name + "<float, 3>"); });
    }
  } else {
    source::parse_signatures(expanded, {}, Language::opencl);
    cuda::translated({.text = expanded});
  }
}

void cache(std::string_view bytes) {
  using core::ProgramCache;
  // No fuzzer finds a checksum, so the bytes are tried behind a right one too.
  const std::string whole = ProgramCache::encode({});
  const std::string sealed =
      whole.substr(0, whole.find('\n') + 1) + core::digest(bytes) + '\n' + std::string(bytes);
  if (ProgramCache::decode(sealed + ' ')) throw std::logic_error("a damaged entry was taken");
  const ProgramCache::Entry entry =
      ProgramCache::decode(bytes).value_or(ProgramCache::decode(sealed).value());
  require_round_trip(
      [&] { return ProgramCache::decode(ProgramCache::encode(entry)).value().binary == entry.binary; });
}

void json(std::string_view bytes) {
  accepted([&] { core::parse_tuning(bytes, "tuning.json"); });
  accepted([&] { core::parse_kernel_tuning(bytes, "tuning.json"); });
  accepted([&] { load_results(folder().write("results.json", bytes)); });
  const std::string written = core::json_text(core::parse_json(bytes, "in.json"));
  require_round_trip([&] { return core::json_text(core::parse_json(written, "out.json")) == written; });
}

void formula(std::string_view bytes) {
  workloads::formula::Formula({{"formula", std::string(bytes)}}, false);
}

void palette(std::string_view bytes) { workloads::drawing::read_palette(folder().write("in.map", bytes)); }

void location(std::string_view bytes) {
  const char* name = core::contains(bytes, "=") ? "in.f3.toml" : "in.kfr";
  workloads::fractal::scene_of(workloads::zoom::read_location(folder().write(name, bytes), {}, {}));
}

void flame(std::string_view bytes) {
  const std::string genome = workloads::flame::read_genome(folder().write("in.flam3", bytes), "", true, {});
  require_round_trip([&] { return !workloads::flame::parse_genome(genome).transforms.empty(); });
  workloads::flame::drawing_of({{"name", "flame"}, {"genome", genome}});
}

}  // namespace

bool feed(std::string_view target, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"argument", argument}, {"flame", flame}, {"formula", formula}, {"location", location},
      {"palette", palette},   {"cache", cache}, {"json", json},       {"kernel", kernel},
      {"life", life},         {"npy", npy},     {"png", png},         {"selector", selector},
      {"text", text}};
  return accepted([&] { targets.at(target)(bytes); });
}

}  // namespace polykern::test
