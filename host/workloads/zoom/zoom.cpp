#include "host/workloads/zoom/zoom.hpp"

#include "host/workloads/drawing/launching.hpp"
#include "host/workloads/drawing/on_host.hpp"

namespace polykern::workloads::zoom {

void launch(Call& call, const fractal::Scene& scene, fractal::Rows rows, const fractal::EndArrays& ends) {
  require_short_loops(call, scene.iterations);
  const bool on_vectors = call.variant() == "cpu";
  const std::size_t items_across = ceil_div(scene.width, on_vectors ? drawing::positive(call, "PIXELS") : 1);
  const Extents wanted{drawing::positive(call, "GROUP_X"), drawing::positive(call, "GROUP_Y")};
  const Kernel kernel =
      call.kernel(on_vectors ? "cpu" : "zoom", "zoom", {{"KEEPS_LAST", ends.lasts ? "1" : "0"}});
  const Extents group = drawing::fitted_group(call, kernel, wanted);
  const Tables& tables = scene.reference->prepare();
  drawing::launch_in_rows(call, rows, group[1], [&](fractal::Rows part) {
    call.launch(
        kernel,
        {.global = {round_up(items_across, group[0]), round_up(part.count, group[1])}, .local = group},
        out(ends.counts), ends.lasts ? out(*ends.lasts) : null_pointer(),
        std::uint64_t{part.top - rows.top} * scene.width, part.top, part.count,
        scene.reference->view_of(scene, ends.lasts.has_value()), in(tables.orbit), in(tables.skips));
  });
}

void count_on_host(const fractal::Scene& scene, fractal::Rows rows, fractal::Ends ends) {
  const Tables& tables = scene.reference->prepare();
  const auto points = tables.orbit.read();
  const auto skips = tables.skips.read();
  drawing::with_fma([&, view = scene.reference->view_of(scene, ends.lasts != nullptr)] {
    std::size_t index = 0;
    for (std::uint32_t row = rows.top; row < rows.top + rows.count; ++row) {
      for (std::uint32_t column = 0; column < view.width; ++column, ++index) {
        const auto orbit = Perturbation::deep_orbit(column, row, view, points.data(), skips.data());
        ends.counts[index] = orbit.count;
        if (ends.lasts != nullptr) static_cast<Perturbation::Complex*>(ends.lasts)[index] = orbit.z;
      }
    }
  });
}

}  // namespace polykern::workloads::zoom
