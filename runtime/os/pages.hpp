#pragma once

#include <cstddef>
#include <cstdint>

namespace polykern::os {

constexpr std::size_t kPageBytes = 4096;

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

/// Installed memory, or the container's limit if that is less.
std::uint64_t total_memory();
/// What can be taken now without swapping.
std::uint64_t available_memory();
/// What more the process may map under `ulimit -v` and `ulimit -d`; UINT64_MAX if they are not set.
std::uint64_t address_space_left();

}  // namespace polykern::os
