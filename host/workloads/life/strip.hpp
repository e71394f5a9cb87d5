#pragma once

#include "host/workloads/life/backends.hpp"

namespace polykern::workloads::life {

/// Some whole rows of a board, kept on one device, with a halo of its neighbours' rows on each side.
///
/// With halos `depth` rows deep it can advance `depth` generations alone. Then its outermost rows
/// become the halos of its neighbours on other MPI ranks. A dead edge has no halo.
class Strip {
 public:
  enum class Side { top, bottom };
  /// Fills the words of one row of the board, given its index.
  using RowSource = std::function<void(std::size_t row, std::span<std::uint32_t> words)>;

  /// Rows [begin, end) of the world. Every strip of a board has at least `depth` rows.
  Strip(Device device, const World& world, std::size_t begin, std::size_t end, std::size_t depth,
        const RowSource& source);

  /// At most `depth` generations since the halos were last set.
  void advance(std::size_t generations, const CallOptions& options);

  bool has_halo(Side side) const { return (side == Side::top ? above_ : below_) != 0; }
  /// Its own outermost `depth` rows, on the host.
  Words rim(Side side) const;
  /// Takes the neighbour's rim of the opposite side. A dead edge ignores it.
  void set_halo(Side side, const Words& rows);
  /// Its own rows, without the halos.
  HostView<const std::uint32_t> read() const;

 private:
  void copy_rows(const Words& to, std::size_t to_row, const Words& from, std::size_t from_row) const;

  Device device_;
  World world_;  // of the strip with its halos, as a board of its own
  std::size_t rows_;
  std::size_t depth_;
  std::size_t above_;
  std::size_t below_;
  Words cells_;
};

}  // namespace polykern::workloads::life
