#include "runtime/core/staging.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::core {
namespace {

constexpr std::size_t kChunkBytes = 4 * kMiB;
constexpr std::size_t kMostLanes = 12;
// Below this the driver's own copy is as quick.
constexpr std::size_t kSmallestStaged = 256 * kKiB;

std::size_t chunk_bytes(std::size_t chunk, std::size_t total) {
  return std::min(kChunkBytes, total - chunk * kChunkBytes);
}

// Calls `copy(place in the rows, offset in the chunk, bytes)` for each run of one chunk of the packed rows.
template <class Copy>
void for_each_run(const HostRows& rows, std::size_t chunk, Copy copy) {
  const std::size_t bytes = chunk_bytes(chunk, rows.bytes());
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t offset = chunk * kChunkBytes + done;
    const std::size_t column = offset % rows.row_bytes;
    const std::size_t run = std::min(bytes - done, rows.row_bytes - column);
    copy(rows.data + offset / rows.row_bytes * rows.pitch + column, done, run);
    done += run;
  }
}

void gather_chunk(std::byte* to, const HostRows& from, std::size_t chunk) {
  for_each_run(from, chunk, [&](const std::byte* row, std::size_t at, std::size_t bytes) {
    std::memcpy(to + at, row, bytes);
  });
}

void scatter_chunk(const HostRows& to, const std::byte* from, std::size_t chunk) {
  for_each_run(to, chunk, [&](std::byte* row, std::size_t at, std::size_t bytes) {
    std::memcpy(row, from + at, bytes);
  });
}

}  // namespace

/// One thread's two pinned buffers, and the copy in flight for each.
class Staging::Lane {
 public:
  struct Slot {
    std::unique_ptr<PinnedMemory> buffer;
    std::shared_ptr<Signal> copy;
    std::size_t chunk = 0;
  };

  explicit Lane(Staging& staging) : staging_(staging) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  ~Lane() {
    for (Slot& slot : slots_) {
      try {
        settle(slot);
      } catch (const Error&) {
        // Only reached while an earlier exception propagates.
      }
      const std::scoped_lock lock(staging_.mutex_);
      if (slot.buffer) staging_.idle_.push_back(std::move(slot.buffer));
    }
  }

  Slot& turn() { return slots_[turns_++ % slots_.size()]; }

  /// Waits for the slot's copy; false if it had none.
  static bool settle(Slot& slot) {
    const std::shared_ptr<Signal> copy = std::move(slot.copy);
    if (copy) copy->wait();
    return copy != nullptr;
  }

  std::byte* memory(Slot& slot) {
    if (!slot.buffer) {
      const std::scoped_lock lock(staging_.mutex_);
      if (staging_.idle_.empty())
        staging_.idle_.push_back(staging_.device_.driver().allocate_pinned(kChunkBytes));
      slot.buffer = std::move(staging_.idle_.back());
      staging_.idle_.pop_back();
    }
    return slot.buffer->data();
  }

 private:
  Staging& staging_;
  std::array<Slot, 2> slots_;
  std::size_t turns_ = 0;
};

// Runs `work(lane, take_chunk)` on several threads, where `take_chunk(index)` hands out each chunk once.
template <class Work>
void Staging::on_lanes(std::size_t bytes, Work work) {
  const std::size_t chunks = ceil_div(bytes, kChunkBytes);
  const auto lanes = static_cast<unsigned>(std::min(chunks, kMostLanes));
  cpu::share_loop(chunks, {.schedule = cpu::Schedule::dynamic, .most_threads = lanes},
                  [&](cpu::Turns& turns) {
                    Lane lane(*this);
                    std::size_t end = 0;
                    work(lane, [&](std::size_t& chunk) { return turns.take(chunk, end); });
                  });
}

bool Staging::goes_direct(const HostRows& rows) const {
  return rows.rows == 1 && (rows.bytes() < kSmallestStaged || device_.allocator().works_in_place());
}

void Staging::upload(Memory& to, const HostRows& from, std::size_t offset) {
  Driver& driver = device_.driver();
  const double start = now();
  const std::size_t bytes = from.bytes();
  if (goes_direct(from)) {
    driver.upload(to, offset, from.data, bytes)->wait();
  } else {
    on_lanes(bytes, [&](Lane& lane, auto take_chunk) {
      for (std::size_t chunk = 0; take_chunk(chunk);) {
        Lane::Slot& slot = lane.turn();
        Lane::settle(slot);
        gather_chunk(lane.memory(slot), from, chunk);
        slot.copy =
            driver.upload(to, offset + chunk * kChunkBytes, lane.memory(slot), chunk_bytes(chunk, bytes));
      }
      Lane::settle(lane.turn());
      Lane::settle(lane.turn());
    });
  }
  device_.count([&](Activity& activity) {
    ++activity.uploads;
    activity.uploaded_bytes += bytes;
  });
  device_.context().trace.add(device_.info().id, Trace::Track::upload, "upload", start, bytes);
}

void Staging::download(const HostRows& to, Memory& from, std::size_t offset) {
  Driver& driver = device_.driver();
  const double start = now();
  const std::size_t bytes = to.bytes();
  if (from.on_host) {
    scatter_chunk(to, from.on_host->data() + offset, 0);
  } else if (goes_direct(to)) {
    driver.download(to.data, from, offset, bytes)->wait();
  } else {
    on_lanes(bytes, [&](Lane& lane, auto take_chunk) {
      for (int idle_turns = 0; idle_turns < 2;) {
        Lane::Slot& slot = lane.turn();
        if (Lane::settle(slot)) scatter_chunk(to, lane.memory(slot), slot.chunk);
        if (take_chunk(slot.chunk)) {
          slot.copy = driver.download(lane.memory(slot), from, offset + slot.chunk * kChunkBytes,
                                      chunk_bytes(slot.chunk, bytes));
        } else {
          ++idle_turns;
        }
      }
    });
  }
  device_.count([&](Activity& activity) {
    ++activity.downloads;
    activity.downloaded_bytes += bytes;
  });
  device_.context().trace.add(device_.info().id, Trace::Track::download, "download", start, bytes);
}

void gather_rows(std::byte* to, const HostRows& from) {
  cpu::parallel_for(ceil_div(from.bytes(), kChunkBytes), {},
                    [&](std::size_t chunk) { gather_chunk(to + chunk * kChunkBytes, from, chunk); });
}

void scatter_rows(const HostRows& to, const std::byte* from) {
  cpu::parallel_for(ceil_div(to.bytes(), kChunkBytes), {},
                    [&](std::size_t chunk) { scatter_chunk(to, from + chunk * kChunkBytes, chunk); });
}

}  // namespace polykern::core
