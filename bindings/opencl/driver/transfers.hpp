#pragma once

#include "memory.hpp"

// What the reads, writes, copies, fills and maps of buffers, rectangles and images have in common.
namespace polykern::icd {

/// A box in a memory object.
struct Region {
  /// Each throws CL_INVALID_VALUE unless the box is inside.
  Region(std::shared_ptr<Memory> whole, const Layout& place, const Box& size);
  static Region of_buffer(const Queue& queue, cl_mem buffer, std::size_t offset, std::size_t size);
  static Region of_image(const Queue& queue, cl_mem image, const std::size_t* origin,
                         const std::size_t* texels);

  std::shared_ptr<Memory> memory;
  Layout layout;
  Box box;
};

/// Throws CL_INVALID_VALUE for null.
Box three_sizes(const std::size_t* sizes);

}  // namespace polykern::icd
