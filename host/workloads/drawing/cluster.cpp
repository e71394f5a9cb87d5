// Bands go round the ranks in turn, so that cheap and costly rows are shared evenly.
#include "host/cluster/transport.hpp"
#include "host/files/parts.hpp"
#include "host/workloads/drawing/bands.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::drawing {

void draw_on_cluster(FileJob& job, const Drawing& drawing, const BandSink& sink) {
  const Cluster& cluster = *job.cluster;
  const auto [rank, ranks] =
      std::pair<std::size_t, std::size_t>(cluster.transport().rank, cluster.transport().ranks);
  constexpr std::size_t kBandsForEachRank = 32;
  constexpr std::size_t kGatheredBytes = 64 * core::kMiB;
  // Every rank must find the same height, whatever its devices.
  const std::size_t most_rows = ceil_div(kGatheredBytes, drawing.row_bytes() + drawing.scratch_bytes_per_row);
  const std::size_t band =
      std::min(round_up(ceil_div(drawing.height, ranks * kBandsForEachRank), 4), most_rows);
  // Several rounds are gathered at once, so that a rank seldom waits for another's slower band.
  const std::size_t rounds_at_once = std::max<std::size_t>(kGatheredBytes / (band * drawing.row_bytes()), 1);
  std::size_t my_rows = 0;
  job.compute({}, [&](const Team& team, CallOptions options) {
    Report& total = *options.report;
    const auto progress = std::exchange(options.progress, nullptr);
    std::uint32_t written = 0;
    for (std::size_t top = 0; top < drawing.height; progress(static_cast<double>(top) / drawing.height)) {
      std::vector<AnyArray> bands;
      for (; bands.size() < rounds_at_once && top < drawing.height; top += band * ranks) {
        const auto first =
            static_cast<std::uint32_t>(std::min<std::size_t>(top + rank * band, drawing.height));
        const Rows rows{first,
                        static_cast<std::uint32_t>(std::min<std::size_t>(band, drawing.height - first))};
        const AnyArray& mine = bands.emplace_back(drawing.array_for(rows));
        if (rows.count == 0) continue;
        Report report;
        options.report = &report;
        drawing.draw(team, rows, mine, options);
        accumulate(total, report);
        job.verify([&] { return drawing.verify(rows, mine, 1, job.stop); });
        my_rows += rows.count;
      }
      for (const AnyArray& mine : bands) {
        cluster.gather(mine, [&](const AnyArray& part) {
          const auto count = static_cast<std::uint32_t>(part.shape()[0]);
          if (count != 0) sink({std::exchange(written, written + count), count}, part);
        });
      }
    }
    total.device = team.id();
  });
  job.merge_reports(static_cast<double>(my_rows) / drawing.height);
}

}  // namespace polykern::workloads::drawing
