#include "runtime/os/pages.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <polykern/array.hpp>
#include <polykern/error.hpp>
#include <utility>

#include "runtime/os/linux/proc.hpp"

namespace polykern::os {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

}  // namespace

Pages::Pages(std::size_t bytes) {
  if (bytes < kSmallestMapping) {
    if (posix_memalign(&allocation_, kPageBytes, std::max<std::size_t>(bytes, 1)) == 0) {
      data_ = static_cast<std::byte*>(std::memset(allocation_, 0, bytes));
      return;
    }
  } else if (bytes < SIZE_MAX - kHugePageBytes) {
    // Huge pages save 511 of every 512 page faults. The extra space is for alignment.
    std::size_t space = bytes + kHugePageBytes;
    void* start = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED) {
      allocation_ = start;
      mapped_bytes_ = space;
      data_ = static_cast<std::byte*>(std::align(kHugePageBytes, bytes, start, space));
      madvise(data_, bytes, MADV_HUGEPAGE);
      return;
    }
  }
  throw OutOfMemoryError(fmt::format("the system refused {} bytes of host memory", bytes));
}

Pages::~Pages() {
  if (mapped_bytes_ != 0) {
    munmap(allocation_, mapped_bytes_);
  } else {
    std::free(allocation_);
  }
}

FencedPages::FencedPages(std::size_t bytes, std::size_t fence_bytes) {
  const Unmap sizes{round_up(bytes, getpagesize()), round_up(fence_bytes, getpagesize())};
  void* start = mmap(nullptr, sizes.bytes + 2 * sizes.fence_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start != MAP_FAILED) data_ = {static_cast<std::byte*>(start) + sizes.fence_bytes, sizes};
  if (!data_ || mprotect(data(), size(), PROT_READ | PROT_WRITE) != 0)
    throw OutOfMemoryError(fmt::format("the system refused {} bytes of host memory", bytes));
  madvise(data(), size(), MADV_NOHUGEPAGE);
}

void FencedPages::Unmap::operator()(std::byte* data) const {
  munmap(data - fence_bytes, bytes + 2 * fence_bytes);
}

std::uint64_t total_memory() {
  const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min({installed, number_in("/sys/fs/cgroup/memory.max", "", installed),
                   number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", installed)});
}

std::uint64_t available_memory() {
  const std::uint64_t total = total_memory();
  return std::min(total, number_in("/proc/meminfo", "MemAvailable:", total / 1024) * 1024);
}

std::uint64_t address_space_left() {
  std::uint64_t left = UINT64_MAX;
  for (const auto& [resource, label] : {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const std::uint64_t used = number_in("/proc/self/status", label, 0) * 1024;
    left = std::min(left, limit.rlim_cur - std::min<std::uint64_t>(used, limit.rlim_cur));
  }
  return left;
}

}  // namespace polykern::os
