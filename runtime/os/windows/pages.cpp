#include "runtime/os/pages.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <polykern/array.hpp>
#include <polykern/error.hpp>

#include "runtime/os/windows/api.hpp"

namespace polykern::os {
namespace {

[[noreturn]] void refuse_memory(std::size_t bytes) {
  throw OutOfMemoryError(fmt::format("the system refused {} bytes of host memory", bytes));
}

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

Pages::Pages(std::size_t bytes) : mapped_bytes_(bytes < kSmallestMapping ? 0 : bytes) {
  allocation_ = mapped_bytes_ != 0 ? VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
                                   : _aligned_malloc(std::max<std::size_t>(bytes, 1), kPageBytes);
  if (allocation_ == nullptr) refuse_memory(bytes);
  if (mapped_bytes_ == 0) std::memset(allocation_, 0, bytes);
  data_ = static_cast<std::byte*>(allocation_);
}

Pages::~Pages() {
  if (mapped_bytes_ != 0) {
    VirtualFree(allocation_, 0, MEM_RELEASE);
  } else {
    _aligned_free(allocation_);
  }
}

FencedPages::FencedPages(std::size_t bytes, std::size_t fence_bytes) {
  const Unmap sizes{round_up(bytes, kPageBytes), round_up(fence_bytes, kPageBytes)};
  void* const start = VirtualAlloc(nullptr, sizes.bytes + 2 * sizes.fence_bytes, MEM_RESERVE, PAGE_NOACCESS);
  if (start == nullptr) refuse_memory(bytes);
  data_ = {static_cast<std::byte*>(start) + sizes.fence_bytes, sizes};
  if (size() != 0 && VirtualAlloc(data(), size(), MEM_COMMIT, PAGE_READWRITE) == nullptr)
    refuse_memory(bytes);
}

void FencedPages::Unmap::operator()(std::byte* data) const {
  VirtualFree(data - fence_bytes, 0, MEM_RELEASE);
}

std::uint64_t total_memory() { return memory_status().ullTotalPhys; }

std::uint64_t available_memory() { return memory_status().ullAvailPhys; }

std::uint64_t address_space_left() { return UINT64_MAX; }

}  // namespace polykern::os
