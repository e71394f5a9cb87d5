#include "host/workloads/draw.hpp"
#include "host/workloads/knn/workload.hpp"

namespace polykern::workloads::knn {

Settings draw_case(const Settings& settings, const Draw& draw) {
  PairedDraw paired(settings, draw);
  paired.choose("precision", {"f32", "f32", "f64"});
  paired.choose("metric", {"euclidean", "euclidean", "cosine", "dot"});
  const double most_coordinates = draw.for_gpu ? 2.6e8 : 2e7;
  const auto cost = [&](std::span<const double> extents) {
    const auto [references, queries, dimensions, k] =
        std::tie(extents[0], extents[1], extents[2], extents[3]);
    // In multiply-adds: a pair costs about 16 beyond its distance, and a neighbour 1,000.
    const double each_query = references * (dimensions + 16) + 1000 * k;
    return references * dimensions > most_coordinates ? HUGE_VAL : queries * each_query;
  };
  return paired.with_extents(
      {{"size", 1e3, 1e6}, {"queries", 1, 1e4}, {"dimensions", 2, 1024}, {"k", 1, 1000}},
      draw.for_gpu ? PairedDraw::Limits{1e9, 1e12} : PairedDraw::Limits{3e7, 2e9}, cost);
}

}  // namespace polykern::workloads::knn
