// Each rank keeps a strip, and exchanges deep halos with its two neighbours.
#include <fmt/core.h>

#include <bit>
#include <polykern/error.hpp>

#include "host/cluster/transport.hpp"
#include "host/files/parts.hpp"
#include "host/workloads/life/backends.hpp"
#include "host/workloads/life/workload.hpp"

namespace polykern::workloads::life {
namespace {

// Halos add a sixteenth to a strip, and are deep enough that a message's latency is paid seldom.
std::size_t halo_depth(const Cluster& cluster, std::size_t height) {
  return std::bit_floor(std::clamp<std::size_t>(height / cluster.transport().ranks / 32, 1, 1024));
}

// A rank's rows, kept on its device as a board of their own, between halos of its neighbours' rows. Each
// generation makes one more of a halo's outer rows wrong, so it can advance `depth` generations alone.
class Strip {
 public:
  Strip(Team device, const World& world, const Words& board, std::size_t begin, std::size_t end,
        std::size_t depth)
      : device_(std::move(device)),
        rows_(end - begin),
        depth_(depth),
        above_(world.dead_edges && begin == 0 ? 0 : depth),
        below_(world.dead_edges && end == board.shape()[0] ? 0 : depth),
        world_(world.with_height(above_ + rows_ + below_)),
        cells_({above_ + rows_ + below_, world.pitch()}) {
    const std::size_t height = board.shape()[0], pitch = world.pitch();
    const auto from = board.read();
    const auto to = cells_.write();
    for (std::size_t row = 0; row < cells_.shape()[0]; ++row)
      std::copy_n(&from[(begin + row + height - above_) % height * pitch], pitch, &to[row * pitch]);
  }

  void advance(std::size_t generations, const CallOptions& options) {
    life::advance(device_, world_, cells_, cells_, generations, options);
  }

  void exchange_halos(Transport& transport) {
    const int up = (transport.rank + transport.ranks - 1) % transport.ranks;
    const int down = (transport.rank + 1) % transport.ranks;
    for (const bool upwards : {true, false}) {
      const Words sent({depth_, world_.pitch()}), received(sent.shape());
      copy_rows(sent, 0, cells_, upwards ? above_ : above_ + rows_ - depth_);
      transport.exchange(sent.read_bytes(), upwards ? up : down,
                         {received.write_bytes().data(), received.size_bytes()}, upwards ? down : up);
      if ((upwards ? below_ : above_) != 0) copy_rows(cells_, upwards ? above_ + rows_ : 0, received, 0);
    }
  }

  // Without the halos.
  HostView<const std::uint32_t> read() const {
    return cells_.read().subview(above_ * world_.pitch(), rows_ * world_.pitch());
  }

 private:
  void copy_rows(const Words& to, std::size_t to_row, const Words& from, std::size_t from_row) const {
    const std::size_t pitch = world_.pitch();
    routine().run(device_, job_for(world_, 0), {.variant = "plain"}, [&](Call& call, const Piece&) {
      copy_words(call, inout(to), to_row * pitch, from, from_row * pitch, depth_ * pitch);
    });
  }

  Team device_;
  std::size_t rows_, depth_, above_, below_;  // a dead edge has no halo
  World world_;
  Words cells_;
};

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
  Strip strip(job.team(), world, pattern.board.words(), cluster.begin(height), cluster.end(height), depth);
  pattern = {LifeBoard(width, height), options.rule, options.edges};  // only its size is needed now

  const Words mine({cluster.end(height) - cluster.begin(height), world.pitch()});
  const auto advance_strip = [&](const Team& team, CallOptions call) {
    Report& total = *call.report;
    const auto progress = std::exchange(call.progress, nullptr);
    for (std::uint64_t done = 0; done < generations;
         progress(static_cast<double>(done) / static_cast<double>(generations))) {
      if (done != 0) strip.exchange_halos(cluster.transport());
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
