#include "host/workloads/solid/solid.hpp"

#include "host/workloads/builtin.hpp"
#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/drawing/on_host.hpp"
#include "host/workloads/solid/stage.hpp"

namespace polykern::workloads::solid {
namespace {

using drawing::Rows;

void march_row(const Scene& scene, std::uint32_t row, std::byte* levels) {
  drawing::with_fma([&] {
    for (std::uint32_t column = 0; column < scene.stage.width; ++column) {
      const auto [red, green, blue] = Marching::pixel_at(scene.shape, scene.power, &scene.stage,
                                                         static_cast<float>(column), static_cast<float>(row));
      Marching::store_pixel(reinterpret_cast<std::uint8_t*>(levels), column, red, green, blue,
                            scene.stage.depth);
    }
  });
}

void march_on_host(Call& call, const Scene& scene, Rows rows, const AnyArray& picture) {
  const HostView<std::byte> levels = overwrite_bytes(picture);
  drawing::each_on_host(call, rows.count, 1, [&](std::size_t row) {
    march_row(scene, static_cast<std::uint32_t>(rows.top + row), &levels[row * (levels.size() / rows.count)]);
  });
}

// The most that a sample can take, with its shadow.
std::size_t most_steps(const Scene& scene) {
  return std::size_t{Marching::kMostSteps + Marching::kMostShadowSteps} * scene.stage.solid.iterations;
}

void launch(Call& call, const Scene& scene, Rows rows, const AnyArray& picture) {
  const Marching::Stage& stage = scene.stage;
  require_short_loops(call, most_steps(scene) * stage.samples * stage.samples);
  const bool on_vectors = call.variant() == "cpu";
  const std::size_t vector_bytes = cpu_vector_bytes(call.info());
  const Extents item = on_vectors ? Extents{vector_bytes / sizeof(float) / 2, 2} : Extents{1, 1};
  const Extents wanted{drawing::positive(call, "GROUP_X"), drawing::positive(call, "GROUP_Y")};
  const Kernel kernel = call.kernel(on_vectors ? "cpu" : "pixels", "solid",
                                    {{"SHAPE", std::to_string(scene.shape)},
                                     {"POWER", std::to_string(scene.power)},
                                     {"VECTOR_BYTES", std::to_string(vector_bytes)}});
  const Extents group = drawing::fitted_group(call, kernel, wanted);
  drawing::launch_in_rows(call, rows, group[1] * item[1], [&](Rows part) {
    const Range range{.global = {round_up(ceil_div(stage.width, item[0]), group[0]),
                                 round_up(ceil_div(part.count, item[1]), group[1])},
                      .local = group};
    call.launch(kernel, range, out(picture), std::uint64_t{part.top - rows.top} * stage.width, part.top,
                part.count, stage);
  });
}

void draw(const Scene& scene, const Team& team, Rows rows, const AnyArray& picture,
          const CallOptions& options) {
  constexpr double kOperationsPerStep = 8;  // on average: most rays take far fewer than the most steps
  const double samples =
      static_cast<double>(rows.count) * scene.stage.width * scene.stage.samples * scene.stage.samples;
  const Job job{.type = DType::f32,
                .traits = {shape_names()[static_cast<std::size_t>(scene.shape)]},
                .operations = samples * static_cast<double>(most_steps(scene)) * kOperationsPerStep,
                .units = rows.count,
                .grain = 8,
                .operands = {out(picture, picture.size() / rows.count)}};
  builtin_routine("solid").run(team, job, options, [&](Call& call, const Piece& piece) {
    const bool is_host_code = call.info().capabilities().runs_host_code && call.variant() == "plain";
    const Rows part{static_cast<std::uint32_t>(rows.top + piece.begin),
                    static_cast<std::uint32_t>(piece.size())};
    (is_host_code ? march_on_host : launch)(call, scene, part, piece[0]);
  });
}

}  // namespace

drawing::Drawing drawing_of(const Settings& recipe) {
  const Scene scene = scene_of(recipe);
  const auto verify = [scene](Rows rows, const AnyArray& picture, std::uint32_t stride,
                              const std::stop_token& stop) {
    return drawing::compare_rows(rows, picture, stride, stop, std::bind_front(march_row, scene));
  };
  return {.width = scene.stage.width,
          .height = scene.height,
          .type = drawing::level_type_from(recipe),
          .draw = std::bind_front(draw, scene),
          .verify = verify,
          .fields = {{"iterations", scene.stage.solid.iterations}, {"precision", name_of(DType::f32)}}};
}

}  // namespace polykern::workloads::solid
