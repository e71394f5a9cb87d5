#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace polykern::os {

constexpr std::size_t kPageBytes = 4096;
/// Below this the heap is quicker than a system call and its page faults.
constexpr std::size_t kSmallestMapping = std::size_t{256} << 10;

/// Page-aligned memory that starts as zeros.
class Pages {
 public:
  Pages() = default;
  /// Throws OutOfMemoryError if the system refuses.
  explicit Pages(std::size_t bytes);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  void* allocation_ = nullptr;
  std::size_t mapped_bytes_ = 0;  // 0 where the heap served it
};

/// Pages of zeros between two fences, in which any access faults. Only the pages that are touched take
/// memory.
class FencedPages {
 public:
  FencedPages() = default;
  /// Throws OutOfMemoryError if the system refuses.
  FencedPages(std::size_t bytes, std::size_t fence_bytes);

  std::byte* data() const { return data_.get(); }
  /// A whole number of pages.
  std::size_t size() const { return data_ ? data_.get_deleter().bytes : 0; }

 private:
  struct Unmap {
    std::size_t bytes;
    std::size_t fence_bytes;
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Unmap> data_;
};

/// Installed memory, or the container's limit if that is less.
std::uint64_t total_memory();
/// What can be taken now without swapping.
std::uint64_t available_memory();
/// What more the process may map under `ulimit -v` and `ulimit -d`; UINT64_MAX if they are not set.
std::uint64_t address_space_left();

}  // namespace polykern::os
