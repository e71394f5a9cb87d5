#include "host/workloads/life/strip.hpp"

namespace polykern::workloads::life {

Strip::Strip(Device device, const World& world, std::size_t begin, std::size_t end, std::size_t depth,
             const RowSource& source)
    : device_(std::move(device)), world_(world), rows_(end - begin), depth_(depth) {
  const auto height = static_cast<std::size_t>(world.height);
  above_ = world.dead_edges && begin == 0 ? 0 : depth;
  below_ = world.dead_edges && end == height ? 0 : depth;
  world_ = world.with_height(above_ + rows_ + below_);
  cells_ = Words({above_ + rows_ + below_, world.pitch()});
  const auto words = cells_.write();
  for (std::size_t row = 0; row < cells_.shape()[0]; ++row)
    source((begin + row + height - above_) % height, {&words[row * world.pitch()], world.pitch()});
}

// Each generation makes one more of a halo's outer rows wrong, so `depth` of them leave the strip's own rows
// right.
void Strip::advance(std::size_t generations, const CallOptions& options) {
  workloads::life::advance(device_, world_, cells_, cells_, generations, options);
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
  return cells_.read().subview(above_ * world_.pitch(), rows_ * world_.pitch());
}

void Strip::copy_rows(const Words& to, std::size_t to_row, const Words& from, std::size_t from_row) const {
  routine().run(device_, job_for(world_, 0), {.variant = "plain"}, [&](Call& call, const Piece&) {
    copy_words(call, inout(to), to_row * world_.pitch(), from, from_row * world_.pitch(),
               depth_ * world_.pitch());
  });
}

}  // namespace polykern::workloads::life
