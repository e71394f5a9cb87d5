// Each rank keeps a strip, and exchanges deep halos with its two neighbours.
#include <fmt/core.h>

#include <bit>
#include <polykern/error.hpp>

#include "host/cluster/transport.hpp"
#include "host/files/parts.hpp"
#include "host/io/life_parts.hpp"
#include "host/workloads/life/strip.hpp"
#include "host/workloads/life/workload.hpp"

namespace polykern::workloads::life {
namespace {

// Halos add a sixteenth to a strip, and are deep enough that a message's latency is paid seldom.
std::size_t halo_depth(const Cluster& cluster, std::size_t height) {
  return std::bit_floor(std::clamp<std::size_t>(height / cluster.transport().ranks / 32, 1, 1024));
}

LifePattern read_board(const FileJob& job, const io::RowFilter& wanted) {
  const auto [width, height] = size_from(job);
  if (!job.has("pattern")) return {io::random_life_rows(width, height, seed_from(job), wanted)};
  const bool sized = job.has("size");
  return io::load_life_rows(job.input_path("pattern"), sized ? width : 0, sized ? height : 0, wanted,
                            {job.has("rule"), job.has("edges")});
}

void exchange_halos(Transport& transport, Strip& strip) {
  const int above = (transport.rank + transport.ranks - 1) % transport.ranks;
  const int below = (transport.rank + 1) % transport.ranks;
  for (const bool upwards : {true, false}) {
    const Words rim = strip.rim(upwards ? Strip::Side::top : Strip::Side::bottom);
    const Words halo(rim.shape());
    transport.exchange(rim.read_bytes(), upwards ? above : below,
                       {halo.write_bytes().data(), halo.size_bytes()}, upwards ? below : above);
    strip.set_halo(upwards ? Strip::Side::bottom : Strip::Side::top, halo);
  }
}

}  // namespace

void run_on_cluster(FileJob& job, std::uint64_t generations) {
  const Cluster& cluster = *job.cluster;
  LifePattern pattern = read_board(job, [&](std::size_t row, std::size_t height) {
    const std::size_t depth = halo_depth(cluster, height);
    return (row + height + depth - cluster.begin(height)) % height <
           cluster.end(height) - cluster.begin(height) + 2 * depth;
  });
  const LifeOptions options = options_from(job, &pattern);
  const World world(pattern.board, options);
  const std::size_t width = pattern.board.width();
  const std::size_t height = pattern.board.height();
  if (height < static_cast<std::size_t>(cluster.transport().ranks)) {
    throw InputError(fmt::format("a board of {} rows cannot be divided among {} ranks", height,
                                 cluster.transport().ranks));
  }
  if (job.team().members().size() > 1)
    throw InputError(
        "on a cluster, life takes one device for each rank: start a rank for each device, and give a list of "
        "devices, a,b");
  const std::size_t depth = halo_depth(cluster, height);
  Strip strip(job.team().members().front(), world, cluster.begin(height), cluster.end(height), depth,
              [words = pattern.board.words().read()](std::size_t row, std::span<std::uint32_t> to) {
                std::copy_n(&words[row * to.size()], to.size(), to.begin());
              });
  pattern = {LifeBoard(width, height), options.rule, options.edges};  // only its size is needed now

  const Words mine({cluster.end(height) - cluster.begin(height), world.pitch()});
  const auto advance_strip = [&](const Team& team, CallOptions call) {
    Report& total = *call.report;
    const auto progress = std::exchange(call.progress, nullptr);
    for (std::uint64_t done = 0; done < generations;
         progress(static_cast<double>(done) / static_cast<double>(generations))) {
      if (done != 0) exchange_halos(cluster.transport(), strip);
      const std::size_t count = std::min<std::uint64_t>(depth, generations - done);
      Report round;
      call.report = &round;
      strip.advance(count, call);
      accumulate(total, round);
      done += count;
    }
    total.device = team.id();
    total.pieces = 1;
    std::ranges::copy(strip.read(), mine.write().begin());
  };
  job.compute({}, advance_strip);
  job.merge_reports(fraction_of(cluster, height));
  std::uint64_t population = 0;
  cluster.gather(Array<std::uint64_t>::copy_of(std::array{count_on_host(mine)}),
                 [&](const AnyArray& count) { population += count.as<std::uint64_t>().read()[0]; });
  if (job.has("verify")) {
    // The check needs both boards whole.
    const LifeBoard end(width, height);
    std::size_t filled = 0;
    cluster.gather(mine, [&](const AnyArray& part) {
      std::ranges::copy(part.read_bytes(),
                        end.words().write_bytes().data() + std::exchange(filled, filled + part.size_bytes()));
    });
    if (cluster.is_root())
      job.verify(
          [&] { return verify(end, population, read_board(job, nullptr).board, generations, options); });
  }
  const auto give_bands = [&](const io::LifeBandSink& sink) {
    cluster.gather(mine, [&](const AnyArray& part) {
      const LifeBoard band(width, part.shape()[0]);
      std::ranges::copy(part.read_bytes(), band.words().write_bytes().begin());
      sink(band);
    });
  };
  if (job.has("output"))
    cluster.is_root() ? io::save_life_bands(job.text("output"), pattern, give_bands) : give_bands({});
  conclude(job, pattern.board, population, generations, options);
}

}  // namespace polykern::workloads::life
