// Each rank keeps a strip, and exchanges deep halos with its two neighbours.
#include <fmt/core.h>

#include <bit>
#include <polykern/error.hpp>

#include "host/cluster/transport.hpp"
#include "host/files/parts.hpp"
#include "host/workloads/life/backends.hpp"
#include "host/workloads/life/workload.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::life {
namespace {

// Halos add a sixteenth to a strip, and are deep enough that a message's latency is paid seldom.
std::size_t halo_depth(const Cluster& cluster, std::size_t height) {
  return std::bit_floor(std::clamp<std::size_t>(height / cluster.transport().ranks / 32, 1, 1024));
}

io::LifeRows own_rows(const Cluster& cluster, std::size_t height) {
  return {cluster.begin(height), cluster.end(height) - cluster.begin(height)};
}

// A dead edge has no halo.
io::LifeRows rows_with_halos(const FileJob& job, const io::LifeOutline& whole) {
  const Cluster& cluster = *job.cluster;
  if (whole.height < static_cast<std::size_t>(cluster.transport().ranks)) {
    throw InputError(fmt::format("a board of height {} cannot be divided among {} ranks", whole.height,
                                 cluster.transport().ranks));
  }
  const bool dead_edges = options_from(job, &whole).edges == LifeEdges::dead;
  const std::size_t depth = halo_depth(cluster, whole.height);
  const io::LifeRows own = own_rows(cluster, whole.height);
  return own.widened(dead_edges && own.first == 0 ? 0 : depth,
                     dead_edges && own.first + own.count == whole.height ? 0 : depth, whole.height);
}

// A rank's rows, kept on its device as a board of their own, between halos of its neighbours' rows. Each
// generation makes one more of a halo's outer rows wrong, so it can advance `depth` generations alone.
class Strip {
 public:
  Strip(Team device, const io::LifeStrip& loaded, const LifeOptions& options, io::LifeRows own,
        std::size_t depth)
      : device_(std::move(device)),
        rows_(own.count),
        depth_(depth),
        above_(options.edges == LifeEdges::dead && own.first == 0 ? 0 : depth),
        below_(loaded.rows.count - above_ - rows_),
        world_(loaded.board, options),
        cells_(loaded.board.words()) {}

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
  std::size_t rows_, depth_, above_, below_;
  World world_;
  Words cells_;
};

// Hands the root's sink every rank's rows in order, a band at a time.
void gather_bands(Transport& transport, std::size_t width, std::span<const std::uint32_t> mine,
                  const io::LifeBandSink& sink) {
  constexpr std::size_t kBandBytes = 4 * core::kMiB;
  const std::size_t pitch = ceil_div(width, 32);
  const std::size_t band_words = ceil_div(kBandBytes, pitch * sizeof(std::uint32_t)) * pitch;
  std::size_t words = mine.size();
  if (transport.rank != 0) {
    transport.send(std::as_bytes(std::span(&words, 1)), 0);
    for (std::size_t at = 0; at < words; at += band_words)
      transport.send(std::as_bytes(mine.subspan(at, std::min(band_words, words - at))), 0);
    return;
  }
  for (int rank = 0; rank < transport.ranks; ++rank) {
    if (rank != 0) transport.receive(std::as_writable_bytes(std::span(&words, 1)), rank);
    for (std::size_t at = 0; at < words; at += band_words) {
      const LifeBoard band(width, std::min(band_words, words - at) / pitch);
      if (rank == 0) {
        std::copy_n(&mine[at], band.words().size(), band.words().write().begin());
      } else {
        transport.receive({band.words().write_bytes().data(), band.words().size_bytes()}, rank);
      }
      sink(band);
    }
  }
}

}  // namespace

void run_on_cluster(FileJob& job, std::uint64_t generations) {
  const Cluster& cluster = *job.cluster;
  if (job.team().members().size() > 1)
    throw InputError(
        "on a cluster, life takes one device for each rank: start a rank for each device, and give a list of "
        "devices, a,b");
  const io::LifeStrip mine = read_strip(job, std::bind_front(rows_with_halos, std::cref(job)));
  LifeOptions options = options_from(job, &mine.whole);
  options.call.stop = job.stop;
  const io::LifeOutline whole{mine.whole.width, mine.whole.height, options.rule, options.edges};
  const io::LifeRows own = own_rows(cluster, whole.height);
  const std::size_t depth = halo_depth(cluster, whole.height);
  Strip strip(job.team(), mine, options, own, depth);

  job.compute({mine.board.words()}, [&](const Team& team, CallOptions call) {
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
  });
  job.merge_reports(fraction_of(cluster, whole.height));
  job.verify([&] {
    const auto reaching = [&](const io::LifeOutline&) {
      return rows_to_verify_from(own, whole.height, generations);
    };
    return verify_strip(mine, own, read_strip(job, reaching), generations, options);
  });
  std::uint64_t population = 0;
  cluster.gather(Array<std::uint64_t>::copy_of(std::array{count_on_host(strip.read())}),
                 [&](const AnyArray& count) { population += count.as<std::uint64_t>().read()[0]; });
  const auto give_bands = [&](const io::LifeBandSink& sink) {
    gather_bands(cluster.transport(), whole.width, strip.read(), sink);
  };
  if (job.has("output"))
    cluster.is_root() ? io::save_life_bands(job.text("output"), whole, give_bands) : give_bands({});
  conclude(job, whole, population, generations, options);
}

}  // namespace polykern::workloads::life
