#include <fmt/core.h>

#include <bit>
#include <polykern/error.hpp>

#include "host/io/life_parts.hpp"
#include "host/workloads/life/descriptor.hpp"
#include "host/workloads/life/strip.hpp"
#include "tools/cluster/parts.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli::on_cluster {
namespace {

using life::Strip;

// Halos add a sixteenth to a strip, and are deep enough that a message's latency is paid seldom.
std::size_t halo_depth(const Cluster& cluster, std::size_t height) {
  return std::bit_floor(std::clamp<std::size_t>(height / cluster.transport().ranks / 32, 1, 1024));
}

LifePattern read_board(const Invocation& invocation, const io::RowFilter& wanted) {
  const auto [width, height] = life::size_from(invocation);
  if (!invocation.has("pattern"))
    return {io::random_life_rows(width, height, life::seed_from(invocation), wanted)};
  const bool sized = invocation.has("--size");
  return io::load_life_rows(invocation.input_path("pattern"), sized ? width : 0, sized ? height : 0, wanted,
                            {invocation.has("--rule"), invocation.has("--edges")});
}

void trade_halos(Transport& transport, Strip& strip) {
  const int above = (transport.rank + transport.ranks - 1) % transport.ranks;
  const int below = (transport.rank + 1) % transport.ranks;
  for (const bool upwards : {true, false}) {
    const life::Words rim = strip.rim(upwards ? Strip::Side::top : Strip::Side::bottom);
    const life::Words halo(rim.shape());
    transport.exchange(rim.read_bytes(), upwards ? above : below,
                       {halo.write_bytes().data(), halo.size_bytes()}, upwards ? below : above);
    strip.set_halo(upwards ? Strip::Side::bottom : Strip::Side::top, halo);
  }
}

}  // namespace

ExitStatus life(Invocation& invocation, std::uint64_t generations) {
  const Cluster& cluster = *invocation.cluster;
  LifePattern pattern = read_board(invocation, [&](std::size_t row, std::size_t height) {
    const std::size_t depth = halo_depth(cluster, height);
    return (row + height + depth - cluster.begin(height)) % height <
           cluster.end(height) - cluster.begin(height) + 2 * depth;
  });
  const LifeOptions options = life::options_from(invocation, &pattern);
  const life::World world(pattern.board, options);
  const std::size_t width = pattern.board.width();
  const std::size_t height = pattern.board.height();
  if (height < static_cast<std::size_t>(cluster.transport().ranks)) {
    throw InputError(fmt::format("a board of {} rows cannot be divided among {} ranks", height,
                                 cluster.transport().ranks));
  }
  if (invocation.team().members().size() > 1)
    throw InputError(
        "under --mpi, life takes one device for each rank: start a rank for each device, and give -d a,b");
  const std::size_t depth = halo_depth(cluster, height);
  Strip strip(invocation.team().members().front(), world, cluster.begin(height), cluster.end(height), depth,
              [words = pattern.board.words().read()](std::size_t row, std::span<std::uint32_t> to) {
                std::copy_n(&words[row * to.size()], to.size(), to.begin());
              });
  pattern = {LifeBoard(width, height), options.rule, options.edges};  // only its size is needed now

  const life::Words mine({cluster.end(height) - cluster.begin(height), world.pitch()});
  const auto advance = [&](const Team& team, CallOptions call) {
    Report& total = *call.report;
    const auto progress = std::exchange(call.progress, nullptr);
    for (std::uint64_t done = 0; done < generations;
         progress(static_cast<double>(done) / static_cast<double>(generations))) {
      if (done != 0) trade_halos(cluster.transport(), strip);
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
  const auto conclude = [&] {
    std::uint64_t population = 0;
    cluster.gather(Array<std::uint64_t>::copy_of(std::array{life::count_on_host(mine)}),
                   [&](const AnyArray& count) { population += count.as<std::uint64_t>().read()[0]; });
    if (invocation.has("--verify")) {
      // The check needs both boards whole.
      const LifeBoard end(width, height);
      std::size_t filled = 0;
      cluster.gather(mine, [&](const AnyArray& part) {
        std::ranges::copy(part.read_bytes(), end.words().write_bytes().data() +
                                                 std::exchange(filled, filled + part.size_bytes()));
      });
      if (cluster.is_root())
        invocation.verify([&] {
          return life::verify(end, population, read_board(invocation, nullptr).board, generations, options);
        });
    }
    const auto give_bands = [&](const io::LifeBandSink& sink) {
      cluster.gather(mine, [&](const AnyArray& part) {
        const LifeBoard band(width, part.shape()[0]);
        std::ranges::copy(part.read_bytes(), band.words().write_bytes().begin());
        sink(band);
      });
    };
    if (invocation.has("--output"))
      cluster.is_root() ? io::save_life_bands(invocation.text("--output"), pattern, give_bands)
                        : give_bands({});
    invocation.console.add(life::describe(pattern.board, population, generations, options));
    invocation.console.print(fmt::format("population {}\n", population));
  };
  compute_part(invocation, static_cast<double>(mine.shape()[0]) / static_cast<double>(height), advance,
               conclude);
  return kDone;
}

}  // namespace polykern::cli::on_cluster
