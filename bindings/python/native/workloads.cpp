// Each takes a Stop and the members of a team first. Its results are on the first member.
#include <polykern/algorithms.hpp>
#include <polykern/fractal.hpp>
#include <polykern/knn.hpp>
#include <polykern/life.hpp>
#include <polykern/matmul.hpp>
#include <polykern/sht.hpp>

#include "operands.hpp"

namespace polykern::python {
namespace {

struct TeamCall {
  TeamCall(const std::stop_source& stop, nb::handle members)
      : team(nb::cast<std::vector<Device>>(members)),
        operands(members[0], Operands::Arrays::may_be_anywhere),
        options{.stop = stop.get_token()} {}

  Team team;
  Operands operands;
  CallOptions options;
};

nb::object draw(const std::stop_source& stop, nb::handle members, const FractalView& view) {
  TeamCall call(stop, members);
  return call.operands.result_of(
      [&](const Device&) -> AnyArray { return fractal(call.team, view, call.options); });
}

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

Settings settings_from(const NamedTexts& texts) {
  Settings settings;
  for (const auto& [name, value] : texts) settings.set(name, {value});
  return settings;
}

template <auto kDraw>
nb::object draw_by_settings(const std::stop_source& stop, nb::handle members, const NamedTexts& texts) {
  TeamCall call(stop, members);
  return call.operands.result_of(
      [&](const Device&) -> AnyArray { return kDraw(call.team, settings_from(texts), call.options); });
}

nb::object play(const std::stop_source& stop, nb::handle members, nb::handle board, std::uint64_t generations,
                std::string_view rule, bool has_dead_edges) {
  TeamCall call(stop, members);
  const Expression cells = call.operands.read(board);
  const LifeOptions options{LifeRule::parse(rule), has_dead_edges ? LifeEdges::dead : LifeEdges::torus,
                            call.options};
  return call.operands.result_of([&](const Device& first) {
    const LifeBoard packed = life_board(first, cells);
    life_into(call.team, packed, packed, generations, options);
    return evaluate(first, life_cells(packed));
  });
}

nb::tuple read_pattern(nb::handle device, const std::filesystem::path& path, std::size_t width,
                       std::size_t height) {
  const LifePattern pattern = without_gil([&] { return load_life(path, width, height); });
  return nb::make_tuple(Operands(device).evaluated(life_cells(pattern.board)),
                        pattern.rule.value_or(LifeRule()).text(), pattern.edges == LifeEdges::dead);
}

nb::object search(const std::stop_source& stop, nb::handle members, nb::handle references, nb::handle queries,
                  std::size_t k, int metric) {
  TeamCall call(stop, members);
  const Expression known = call.operands.read(references);
  const Expression wanted = call.operands.read(queries);
  const Array<std::int64_t> indices(knn_shape(known.shape(), wanted.shape(), k));
  const AnyArray distances(known.dtype(), indices.shape());
  return call.operands.result_of([&](const Device&) {
    knn_into(call.team, indices, distances, dense_for(call.team, known), dense_for(call.team, wanted),
             Metric{metric}, call.options);
    return std::vector<AnyArray>{indices, distances};
  });
}

nb::object multiply(const std::stop_source& stop, nb::handle members, nb::handle a, nb::handle b,
                    double alpha, int math) {
  TeamCall call(stop, members);
  const Expression left = call.operands.read(a);
  const Expression right = call.operands.read(b);
  const AnyArray product = AnyArray::uninitialized(left.dtype(), matmul_shape(left.shape(), right.shape()));
  return call.operands.result_of([&](const Device&) {
    matmul_into(call.team, product, dense_for(call.team, left), dense_for(call.team, right),
                {.alpha = alpha, .math = Math{math}, .call = call.options});
    return product;
  });
}

template <AnyArray (ShtPlan::*transform)(const AnyArray&, const CallOptions&) const>
nb::object transformed(const ShtPlan& plan, const std::stop_source& stop, nb::handle members,
                       nb::handle given) {
  TeamCall call(stop, members);
  const Expression input = call.operands.read(given);
  return call.operands.result_of(
      [&](const Device&) { return (plan.*transform)(dense_for(call.team, input), call.options); });
}

}  // namespace

void bind_workloads(nb::module_& core) {
  using Unlocked = nb::call_guard<WithoutGil>;
  using Complex = std::complex<double>;
  nb::class_<FractalView>(core, "FractalView")
      .def("__init__", [](FractalView* view, std::string_view name, std::size_t width, std::size_t height,
                          std::uint32_t iterations, Complex center, double span, std::optional<Complex> c,
                          std::optional<DType> precision) {
        new (view) FractalView{fractal_named(name), width, height, iterations, center, span, c, precision};
      });
  core.def("fractal", draw);
  core.def(
      "save_fractal",
      [](const std::stop_source& stop, std::vector<Device> members, const std::filesystem::path& path,
         const FractalView& view, std::string_view palette) {
        save_fractal(Team(std::move(members)), path, view, palette, {.stop = stop.get_token()});
      },
      Unlocked());
  core.def("fractal_picture", draw_by_settings<fractal_picture>);
  core.def("fractal_counts", draw_by_settings<fractal_counts>);
  core.def(
      "draw_fractal",
      [](const std::stop_source& stop, std::vector<Device> members, const std::filesystem::path& path,
         const NamedTexts& texts) {
        draw_fractal(Team(std::move(members)), path, settings_from(texts), {.stop = stop.get_token()});
      },
      Unlocked());
  core.def("life", play);
  core.def("load_life", read_pattern);
  core.def("knn", search);
  core.def("gemm", multiply);

  nb::class_<ShtPlan>(core, "ShtPlan")
      .def("coefficient_shape", &ShtPlan::coefficient_shape)
      .def("grid_shape", &ShtPlan::grid_shape)
      .def("latitudes", &ShtPlan::latitudes)
      .def("weights", &ShtPlan::weights)
      .def("synthesis", transformed<&ShtPlan::synthesis>)
      .def("analysis", transformed<&ShtPlan::analysis>);
  core.def(
      "sht_plan",
      [](std::vector<Device> members, std::size_t truncation, std::size_t nlat, std::size_t nlon,
         std::size_t levels, DType precision) {
        return ShtPlan(Team(std::move(members)), {truncation, nlat, nlon, levels, precision});
      },
      Unlocked());
}

}  // namespace polykern::python
