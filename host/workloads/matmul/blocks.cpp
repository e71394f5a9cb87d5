#include <algorithm>
#include <cmath>

#include "host/workloads/matmul/backends.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/storage.hpp"

namespace polykern::workloads::matmul {
namespace {

// The part of a device's memory that a block of C and two pairs of panels may take together.
constexpr double kUsableMemory = 0.85;
// Traffic falls as the block of C grows, so that gets most of the room.
constexpr double kRoomForC = 0.7;
// Nothing overlaps the upload of a block's first panels, so they are kept to this many elements.
constexpr double kMostInPanels = 0x1p26;

struct Blocking {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
};

// The largest equal parts, up to `most`, that are whole tiles where they can be.
std::size_t even_part(std::size_t extent, std::size_t most) {
  const std::size_t tile = most >= 512 ? 128 : most >= 16 ? 8 : 1;
  const std::size_t parts = ceil_div(extent, std::max<std::size_t>(most / tile * tile, 1));
  return std::min(extent, round_up(ceil_div(extent, std::max<std::size_t>(parts, 1)), tile));
}

Blocking blocking_for(const Team& team, const Task& task) {
  const auto element = static_cast<double>(size_of(task.sum_type()));
  double in_all = 0x1p60;
  double in_one = 0x1p60;
  for (const Device& device : team.members()) {
    in_all = std::min(in_all, static_cast<double>(device.memory_limit()) * kUsableMemory / element);
    in_one = std::min(in_one, static_cast<double>(device.largest_buffer()) / element);
  }
  double in_c = std::min(in_all * kRoomForC, in_one);
  // A team needs enough blocks to share.
  if (team.members().size() > 1) in_c = std::min(in_c, static_cast<double>(task.m * task.n) / 16);
  const double longest_side = std::min(in_all, in_one) / 64;
  const auto part = [](std::size_t extent, double most) {
    return even_part(extent, static_cast<std::size_t>(most));
  };
  Blocking blocking{};
  blocking.columns =
      part(task.n, std::min(std::max(std::sqrt(in_c), in_c / static_cast<double>(task.m)), longest_side));
  blocking.rows = part(task.m, std::min(in_c / static_cast<double>(blocking.columns), longest_side));
  const double in_panels =
      std::min({std::max(0.0, in_all - static_cast<double>(blocking.rows * blocking.columns)) / 2, in_one,
                kMostInPanels});
  blocking.depth = part(task.k, in_panels / static_cast<double>(blocking.rows + blocking.columns));
  return blocking;
}

// A rectangle of a matrix in host memory: `outer` by `inner` elements, the inner ones contiguous.
core::HostRows rectangle(const std::byte* matrix, DType type, std::size_t corner, std::size_t pitch,
                         std::size_t outer, std::size_t inner) {
  return {const_cast<std::byte*>(matrix) + corner * size_of(type), inner * size_of(type), outer,
          pitch * size_of(type)};
}

// Every block and panel takes the memory of a whole one, so that the pool serves them all.
AnyArray with_room(DType type, std::size_t elements, std::size_t usual_elements) {
  AnyArray array(type, {elements});
  core::Internals::storage(array).allocate_like(usual_elements * size_of(type));
  return array;
}

AnyArray on_device(Call& call, DType type, const core::HostRows& rows, std::size_t usual_elements) {
  AnyArray array = with_room(type, rows.bytes() / size_of(type), usual_elements);
  core::Internals::storage(array).write_rows(core::state_of(call.device()), rows);
  return array;
}

class BlockedProduct {
 public:
  BlockedProduct(const Task& task, Blocking blocking)
      : task_(task),
        blocking_(blocking),
        a_(task.a.read_bytes()),
        b_(task.b.read_bytes()),
        c_(task.beta == 0 ? overwrite_bytes(task.c) : task.c.write_bytes()),
        down_(ceil_div(task.m, blocking.rows)),
        across_(ceil_div(task.n, blocking.columns)),
        done_(blocks()) {}

  std::size_t blocks() const { return task_.batch * down_ * across_; }

  void compute(Call& call, std::size_t block) {
    if (done_[block] != 0) return;  // by a member that failed later in the same piece
    const std::size_t matrix = block / (down_ * across_);
    const std::size_t row = block / across_ % down_ * blocking_.rows;
    const std::size_t column = block % across_ * blocking_.columns;
    Task part{{.m = std::min(blocking_.rows, task_.m - row),
               .n = std::min(blocking_.columns, task_.n - column),
               .a_along_k = task_.a_along_k,
               .b_along_k = task_.b_along_k},
              {},
              {},
              {},
              task_.alpha,
              task_.beta,
              task_.math};
    const DType type = task_.c.dtype();
    const core::HostRows in_c =
        rectangle(c_.data(), type, (matrix * task_.m + row) * task_.n + column, task_.n, part.m, part.n);
    // Sums stay in full precision between panels, so an f16 block is converted on the host.
    const bool converts = type != task_.sum_type();
    if (task_.beta == 0) {
      part.c = with_room(task_.sum_type(), part.m * part.n, blocking_.rows * blocking_.columns);
    } else if (converts) {
      part.c = AnyArray(type, {part.m * part.n});
      core::gather_rows(part.c.write_bytes().data(), in_c);
      part.c = part.c.converted(task_.sum_type());
    } else {
      part.c = on_device(call, type, in_c, blocking_.rows * blocking_.columns);
    }

    std::size_t depth = 0;
    do {
      part.k = std::min(blocking_.depth, task_.k - depth);
      // These are uploaded while the panels before them are multiplied.
      const AnyArray a = panel(call, a_, task_.a_index(matrix, row, depth), task_.a_pitch(), part.m, part.k,
                               task_.a_along_k, blocking_.rows);
      const AnyArray b = panel(call, b_, task_.b_index(matrix, column, depth), task_.b_pitch(), part.n,
                               part.k, task_.b_along_k, blocking_.columns);
      call.wait();
      part.a = a;
      part.b = b;
      multiply(call, part);
      part.beta = 1;
    } while ((depth += part.k) < task_.k);

    call.wait();
    const AnyArray result = part.c.converted(type);
    if (task_.beta != 0) result.read_bytes();  // a failed download must not leave C half old and half new
    core::Internals::storage(result).read_rows(in_c);
    done_[block] = 1;
  }

 private:
  AnyArray panel(Call& call, const HostView<const std::byte>& matrix, std::size_t corner, std::size_t pitch,
                 std::size_t outer, std::size_t depth, bool along_k, std::size_t usual_outer) const {
    const DType type = task_.a.dtype();
    return on_device(
        call, type,
        rectangle(matrix.data(), type, corner, pitch, along_k ? outer : depth, along_k ? depth : outer),
        usual_outer * blocking_.depth);
  }

  const Task& task_;
  Blocking blocking_;
  HostView<const std::byte> a_;
  HostView<const std::byte> b_;
  HostView<std::byte> c_;
  std::size_t down_;
  std::size_t across_;
  std::vector<char> done_;
};

}  // namespace

void run_in_blocks(const Team& team, const Task& task, Job job, const CallOptions& options) {
  require_access(job.operands);
  const Blocking blocking = blocking_for(team, task);
  BlockedProduct product(task, blocking);
  job.units = product.blocks();
  job.grain = 1;
  job.operands.clear();
  job.scratch_bytes_per_unit =
      (blocking.rows * blocking.columns + 2 * (blocking.rows + blocking.columns) * blocking.depth) *
      size_of(task.sum_type());
  routine().run(team, job, options, [&](Call& call, const Piece& piece) {
    for (std::size_t block = piece.begin; block < piece.end; ++block) product.compute(call, block);
  });
}

}  // namespace polykern::workloads::matmul
