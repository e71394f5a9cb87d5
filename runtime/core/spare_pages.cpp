#include "runtime/core/spare_pages.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "runtime/core/sizes.hpp"

namespace polykern::core {
namespace {

struct SparePages {
  struct Entry {
    os::Pages pages;
    std::size_t bytes = 0;
  };
  // Nobody waits for it: new pages will do, and after a fork its holder may be gone.
  std::mutex mutex;
  std::array<Entry, 16> newest_first;
  const std::size_t most_bytes = std::min<std::size_t>(os::total_memory() / 16, 1024 * kMiB);
};

SparePages& spare_pages() {
  static auto& spare = *new SparePages;  // never destroyed: arrays may be freed at any time
  return spare;
}

}  // namespace

os::Pages take_spare_pages(std::size_t bytes) {
  if (bytes < os::kSmallestMapping) return {};
  auto& [mutex, entries, most_bytes] = spare_pages();
  const std::unique_lock lock(mutex, std::try_to_lock);
  const auto found = lock ? std::ranges::find(entries, bytes, &SparePages::Entry::bytes) : entries.end();
  if (found == entries.end()) return {};
  std::rotate(found, found + 1, entries.end());
  return std::exchange(entries.back(), {}).pages;
}

void keep_spare_pages(os::Pages pages, std::size_t bytes) noexcept {
  if (bytes < os::kSmallestMapping) return;
  auto& [mutex, entries, most_bytes] = spare_pages();
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || bytes > most_bytes) return;
  entries.back() = {std::move(pages), bytes};
  std::rotate(entries.begin(), entries.end() - 1, entries.end());
  for (std::size_t total = 0; SparePages::Entry & entry : entries) {
    if ((total += entry.bytes) > most_bytes) entry = {};
  }
}

bool free_spare_pages() {
  auto& [mutex, entries, most_bytes] = spare_pages();
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || entries.front().bytes == 0) return false;
  entries = {};
  return true;
}

}  // namespace polykern::core
