// Bands go round the ranks in turn, so that cheap and costly rows are shared evenly.
#include "host/cluster/transport.hpp"
#include "host/files/parts.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/fractal/workload.hpp"

namespace polykern::workloads::fractal {

void run_on_cluster(FileJob& job, const Scene& scene, const BandSink& sink) {
  const Cluster& cluster = *job.cluster;
  const auto [rank, ranks] =
      std::pair<std::size_t, std::size_t>(cluster.transport().rank, cluster.transport().ranks);
  constexpr std::size_t kBandsForEachRank = 32;
  const std::size_t band = round_up(std::min(ceil_div(scene.height, ranks * kBandsForEachRank),
                                             ceil_div(kBandBytes, sizeof(std::uint32_t) * scene.width)),
                                    kTileRows);
  // Several rounds are gathered at once, so that a rank seldom waits for another's slower band.
  const std::size_t rounds_at_once =
      std::max<std::size_t>(kBandBytes / (band * scene.width * sizeof(std::uint32_t)), 1);
  std::size_t my_rows = 0;
  job.compute({}, [&](const Team& team, CallOptions options) {
    Report& total = *options.report;
    const auto progress = std::exchange(options.progress, nullptr);
    std::uint32_t written = 0;
    for (std::size_t top = 0; top < scene.height; progress(static_cast<double>(top) / scene.height)) {
      std::vector<Array<std::uint32_t>> bands;
      for (; bands.size() < rounds_at_once && top < scene.height; top += band * ranks) {
        const auto first = static_cast<std::uint32_t>(std::min<std::size_t>(top + rank * band, scene.height));
        const Rows rows{first, static_cast<std::uint32_t>(std::min<std::size_t>(band, scene.height - first))};
        const Array<std::uint32_t>& counts = bands.emplace_back(Shape{rows.count, scene.width});
        if (rows.count == 0) continue;
        Report report;
        options.report = &report;
        count_rows(team, scene, rows, counts, options);
        accumulate(total, report);
        job.verify([&] { return verify_rows(scene, rows, counts.read(), 1, job.stop); });
        my_rows += rows.count;
      }
      for (const Array<std::uint32_t>& counts : bands) {
        cluster.gather(counts, [&](const AnyArray& part) {
          const auto count = static_cast<std::uint32_t>(part.shape()[0]);
          if (count != 0)
            sink({std::exchange(written, written + count), count}, part.as<std::uint32_t>().read());
        });
      }
    }
    total.device = team.id();
  });
  job.merge_reports(static_cast<double>(my_rows) / scene.height);
}

}  // namespace polykern::workloads::fractal
