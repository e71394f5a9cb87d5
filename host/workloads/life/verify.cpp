#include <fmt/core.h>

#include <bit>
#include <polykern/error.hpp>

#include "host/workloads/life/backends.hpp"
#include "host/workloads/life/workload.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::life {
namespace {

constexpr std::int64_t kWindow = 128;
constexpr std::int64_t kBatch = 64;

// The cells along one axis from which `length` cells around `centre` grow, or all of them.
struct Reach {
  Reach(std::int64_t centre, std::int64_t length, std::int64_t side, std::uint64_t generations) {
    whole = generations >= static_cast<std::uint64_t>(side) ||
            length + 2 * static_cast<std::int64_t>(generations) >= side;
    margin = whole ? 0 : static_cast<std::int64_t>(generations);
    first = whole ? 0 : centre - length / 2 - margin;
    count = whole ? side : length + 2 * margin;
  }

  bool whole;
  std::int64_t margin;  // whose cells go wrong, for want of their neighbours
  std::int64_t first;
  std::int64_t count;
};

// Part of the plane at a byte a cell, inside a rim of one cell.
class Window {
 public:
  Window(const World& world, Reach across, Reach down)
      : world_(world),
        across_(across),
        down_(down),
        pitch_(across.count + 2 + kBatch),
        cells_(static_cast<std::size_t>(pitch_ * (down.count + 2))),
        next_(cells_) {}

  void load(const io::LifeStrip& start) {
    const auto words = start.board.words().read();
    for (std::int64_t y = 0; y < down_.count; ++y) {
      const std::uint32_t* line = &words[index_in(start.rows, y) * world_.pitch()];
      for (std::int64_t x = 0; x < across_.count; ++x) row(cells_, y)[x] = cell_of(line, x, y);
    }
  }

  void advance() {
    if (!world_.dead_edges) wrap();
    const std::int64_t left = world_.dead_edges ? std::max<std::int64_t>(0, -across_.first) : 0;
    const std::int64_t top = world_.dead_edges ? std::max<std::int64_t>(0, -down_.first) : 0;
    const std::int64_t right =
        world_.dead_edges ? std::min(across_.count, world_.width - across_.first) : across_.count;
    const std::int64_t bottom =
        world_.dead_edges ? std::min(down_.count, world_.height - down_.first) : down_.count;
    const auto rows = static_cast<std::size_t>(std::max<std::int64_t>(bottom - top, 0));
    cpu::parallel_for(rows, {.parallel = cells_.size() > 1 << 20}, [&](std::size_t turn) {
      const std::int64_t y = top + static_cast<std::int64_t>(turn);
      for (std::int64_t x = left; x < right; x += kBatch)
        advance_batch(row(next_, y) + x, row(cells_, y) + x);
      std::fill_n(row(next_, y) + right, kBatch, 0);
    });
    cells_.swap(next_);
  }

  // Empty if those rows of the strip agree.
  std::string difference(const io::LifeStrip& end, io::LifeRows checked) {
    const auto words = end.board.words().read();
    const std::size_t above = end.rows.index_of(checked.first, end.whole.height);
    for (std::int64_t y = down_.margin; y < down_.count - down_.margin; ++y) {
      if (index_in(checked, y) >= checked.count) continue;
      const std::uint32_t* line = &words[(above + index_in(checked, y)) * world_.pitch()];
      for (std::int64_t x = across_.margin; x < across_.count - across_.margin; ++x) {
        if (row(cells_, y)[x] != cell_of(line, x, y))
          return fmt::format("the cell in row {}, column {} is wrong", down_.first + y, across_.first + x);
      }
    }
    return {};
  }

 private:
  std::uint8_t* row(std::vector<std::uint8_t>& cells, std::int64_t y) const {
    return cells.data() + (y + 1) * pitch_ + 1;
  }

  std::size_t index_in(io::LifeRows rows, std::int64_t y) const {
    return rows.index_of(static_cast<std::size_t>(down_.first + y + world_.height),
                         static_cast<std::size_t>(world_.height));
  }

  std::uint8_t cell_of(const std::uint32_t* line, std::int64_t x, std::int64_t y) const {
    x += across_.first;
    y += down_.first;
    if (world_.dead_edges && (x < 0 || x >= world_.width || y < 0 || y >= world_.height)) return 0;
    const auto column = static_cast<std::size_t>((x + world_.width) % world_.width);
    return line[column / 32] >> column % 32 & 1;
  }

  void wrap() {
    for (std::int64_t y = 0; y < down_.count; ++y) {
      row(cells_, y)[-1] = row(cells_, y)[across_.count - 1];
      row(cells_, y)[across_.count] = row(cells_, y)[0];
    }
    std::copy_n(row(cells_, down_.count - 1) - 1, pitch_, row(cells_, -1) - 1);
    std::copy_n(row(cells_, 0) - 1, pitch_, row(cells_, down_.count) - 1);
  }

  // Loops of a fixed length, which compilers turn into vectors.
  void advance_batch(std::uint8_t* to, const std::uint8_t* from) const {
    std::uint8_t cases[kBatch];
    std::uint8_t alive[kBatch]{};
    const std::uint8_t* above = from - pitch_;
    const std::uint8_t* below = from + pitch_;
    for (int x = 0; x < kBatch; ++x) {
      cases[x] =
          static_cast<std::uint8_t>(above[x - 1] + above[x] + above[x + 1] + from[x - 1] + 9 * from[x] +
                                    from[x + 1] + below[x - 1] + below[x] + below[x + 1]);
    }
    for (std::uint32_t rest = world_.rule; rest != 0; rest &= rest - 1) {
      const auto lives = static_cast<std::uint8_t>(std::countr_zero(rest));
      for (int x = 0; x < kBatch; ++x) alive[x] |= cases[x] == lives ? 1 : 0;
    }
    std::copy_n(alive, kBatch, to);
  }

  const World& world_;
  Reach across_;
  Reach down_;
  std::int64_t pitch_;
  std::vector<std::uint8_t> cells_;
  std::vector<std::uint8_t> next_;
};

}  // namespace

io::LifeRows rows_to_verify_from(io::LifeRows checked, std::size_t height, std::uint64_t generations) {
  const std::size_t margin = std::min<std::uint64_t>(generations, height) + kWindow / 2;
  return checked.count + 2 * margin >= height ? io::LifeRows{0, height}
                                              : checked.widened(margin, margin, height);
}

Verdict verify_strip(const io::LifeStrip& end, io::LifeRows checked, const io::LifeStrip& start,
                     std::uint64_t generations, const LifeOptions& options) {
  const World world = World(start.board, options).with_height(start.whole.height);
  const double cells = 32 * static_cast<double>(world.words());
  const bool is_quick = cells < 1e8 && cells * static_cast<double>(generations) < 4e9;
  const auto top = static_cast<std::int64_t>(checked.first);
  const auto rows = static_cast<std::int64_t>(checked.count);
  // One window lies on the corner, where all four edges meet. A strip has the other on its lower seam.
  const std::int64_t lower = rows == world.height ? rows / 5 * 3 : top + rows;
  Verdict verdict{.method = "two windows and the population"};
  for (const auto& [x, y] : {std::pair(0, top), {world.width / 5 * 3, lower}}) {
    const Reach across(x, is_quick ? world.width : kWindow, world.width, generations);
    const Reach down(is_quick ? top + rows / 2 : y, is_quick ? rows : kWindow, world.height, generations);
    core::require_host_memory(2 * static_cast<std::size_t>(across.count * down.count), "verifying the board");
    Window window(world, across, down);
    window.load(start);
    for (std::uint64_t generation = 0; generation < generations; ++generation) {
      if (options.call.stop.stop_requested()) throw Cancelled("verifying the board was stopped");
      window.advance();
    }
    verdict.detail = window.difference(end, checked);
    const bool covers_all = is_quick || (across.whole && down.whole);
    if (covers_all) verdict.method = "all cells";
    if (!verdict.detail.empty() || covers_all) break;
  }
  verdict.right = verdict.detail.empty();
  return verdict;
}

Verdict verify(const LifeBoard& end, std::uint64_t population, const LifeBoard& start,
               std::uint64_t generations, const LifeOptions& options) {
  const io::LifeOutline whole{start.width(), start.height()};
  const io::LifeRows all{0, start.height()};
  Verdict verdict = verify_strip({whole, all, end}, all, {whole, all, start}, generations, options);
  if (const std::uint64_t counted = count_on_host(end.words().read());
      verdict.right && counted != population) {
    verdict.right = false;
    verdict.detail = fmt::format("the population is {}, not {}", counted, population);
  }
  return verdict;
}

}  // namespace polykern::workloads::life
