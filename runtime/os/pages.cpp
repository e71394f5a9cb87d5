#include "runtime/os/pages.hpp"

#include <utility>

namespace polykern::os {

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(allocation_, other.allocation_);
  std::swap(mapped_bytes_, other.mapped_bytes_);
  return *this;
}

}  // namespace polykern::os
