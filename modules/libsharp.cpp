// libsharp is under the GPL, so this module is for measuring and testing only, and is never packaged.
#include <libsharp/sharp_almhelpers.h>
#include <libsharp/sharp_geomhelpers.h>
#include <omp.h>

#include <array>

#include <polykern/peer.hpp>

namespace polykern::peers {
namespace {

// Kept between calls, as a plan is.
struct Geometry {
  std::array<int, 3> sizes{};
  std::shared_ptr<sharp_geom_info> grid;
  std::shared_ptr<sharp_alm_info> coefficients;
};

Geometry geometry_for(int truncation, int nlat, int nlon) {
  sharp_geom_info* grid = nullptr;
  sharp_alm_info* coefficients = nullptr;
  sharp_make_gauss_geom_info(nlat, nlon, 0, 1, nlon, &grid);
  sharp_make_triangular_alm_info(truncation, truncation, 1, &coefficients);
  return {{truncation, nlat, nlon}, {grid, sharp_destroy_geom_info}, {coefficients, sharp_destroy_alm_info}};
}

// The arrays are coefficients, their grid, and the coefficients of that.
void round_trip(Geometry& geometry, const PeerTask& task, const PeerPlace& place) {
  const auto number = [&](const char* name) { return static_cast<int>(task.numbers.at(name)); };
  const std::array sizes{number("truncation"), number("nlat"), number("nlon")};
  if (geometry.sizes != sizes) geometry = geometry_for(sizes[0], sizes[1], sizes[2]);
  const int levels = number("levels");
  const auto level_of = [&](std::size_t array, int level) -> void* {
    return static_cast<std::byte*>(place.buffers[array]) +
           task.arrays[array].array().size_bytes() / levels * level;
  };
  const auto transform = [&](sharp_jobtype direction, void* coefficients, void* grid) {
    sharp_execute(direction, 0, static_cast<void*>(&coefficients), static_cast<void*>(&grid),
                  geometry.grid.get(), geometry.coefficients.get(), task.type == DType::f64 ? SHARP_DP : 0,
                  nullptr, nullptr);
  };
  const int threads = static_cast<int>(place.threads);
  const int threads_before = omp_get_max_threads();
  omp_set_num_threads(threads);
  // It takes a level at a time. A thread for each level is quicker than its own threads within one.
  const auto transform_level = [&](std::size_t index) {
    const auto level = static_cast<int>(index);
    transform(SHARP_ALM2MAP, level_of(0, level), level_of(1, level));
    transform(SHARP_MAP2ALM, level_of(2, level), level_of(1, level));
  };
  if (levels >= threads) {
    place.parallel_for(levels, transform_level);
  } else {
    for (int level = 0; level < levels; ++level) transform_level(level);
  }
  omp_set_num_threads(threads_before);
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  using namespace polykern;
  peer.supports = [](const PeerTask& task) { return task.operation == "sht"; };
  peer.run = [geometry = peers::Geometry()](const PeerTask& task, const PeerPlace& place) mutable {
    peers::round_trip(geometry, task, place);
  };
}
