#include "host/workloads/life/strip.hpp"

#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::life {

Strip::Strip(Device device, const World& world, std::size_t begin, std::size_t end, std::size_t depth,
             const RowSource& source)
    : device_(std::move(device)), world_(world), rows_(end - begin), depth_(depth) {
  const auto height = static_cast<std::size_t>(world.height);
  above_ = world.dead_edges && begin == 0 ? 0 : depth;
  below_ = world.dead_edges && end == height ? 0 : depth;
  world_.height = static_cast<int>(above_ + rows_ + below_);
  cells_ = Words({above_ + rows_ + below_, world.pitch()});
  const auto words = cells_.write();
  for (std::size_t row = 0; row < cells_.shape()[0]; ++row)
    source((begin + row + height - above_) % height, {&words[row * world.pitch()], world.pitch()});
}

// Whatever lies beyond a halo spoils one more of its rows each generation, and so never reaches the strip's
// own.
void Strip::advance(std::size_t generations, const CallOptions& options) {
  life::advance(device_, world_, cells_, cells_, generations, options);
}

Words Strip::rim(Side side) const {
  Words rows({depth_, world_.pitch()});
  copy_rows(rows, 0, cells_, side == Side::top ? above_ : above_ + rows_ - depth_);
  return rows.clone();
}

void Strip::set_halo(Side side, const Words& rows) {
  if (has_halo(side)) copy_rows(cells_, side == Side::top ? 0 : above_ + rows_, rows, 0);
}

HostView<const std::uint32_t> Strip::read() const {
  const auto all = std::make_shared<HostView<const std::uint32_t>>(cells_.read());
  return core::Internals::host_view(all,
                                    std::span(all->data() + above_ * world_.pitch(), rows_ * world_.pitch()));
}

void Strip::copy_rows(const Words& to, std::size_t to_row, const Words& from, std::size_t from_row) const {
  const std::uint64_t words = depth_ * world_.pitch();
  const std::uint64_t to_offset = to_row * world_.pitch();
  const std::uint64_t from_offset = from_row * world_.pitch();
  if (!device_.info().runs_kernels()) {
    std::copy_n(from.read().data() + from_offset, words, to.write().data() + to_offset);
    return;
  }
  dispatch::run(device_, job_for(world_, 0), {.variant = "plain"},
                [&](dispatch::Call& call, const dispatch::Piece&) {
                  const Kernel kernel = call.kernel("words", "copy_words");
                  const std::size_t group = call.group_size(kernel, 256);
                  call.launch(kernel, {.global = core::round_up(words, group), .local = group}, inout(to),
                              to_offset, in(from), from_offset, words);
                });
}

}  // namespace polykern::life
