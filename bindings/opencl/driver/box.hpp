#pragma once

#include <array>
#include <cstddef>

// The geometry of transfers. A buffer's range, a rectangle and an image's region are all boxes of bytes.
namespace polykern::icd {

/// The bytes in a row, the rows in a slice, and the slices.
using Box = std::array<std::size_t, 3>;

inline std::size_t bytes_in(const Box& box) { return box[0] * box[1] * box[2]; }

/// Where a box lies in some memory.
struct Layout {
  std::size_t offset = 0;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  static Layout packed(const Box& box) { return {0, box[0], box[0] * box[1]}; }

  /// These two throw CL_INVALID_VALUE on overflow.
  Layout moved_by(const Box& origin) const;
  /// The offset after the box's last byte.
  std::size_t end_of(const Box& box) const;

  bool is_contiguous(const Box& box) const {
    return (box[1] == 1 || row_pitch == box[0]) && (box[2] == 1 || slice_pitch == box[0] * box[1]);
  }
  /// Of a row, counted through all the slices.
  std::size_t offset_of_row(const Box& box, std::size_t row) const {
    return offset + row % box[1] * row_pitch + row / box[1] * slice_pitch;
  }
};

/// Whether two boxes in one memory share a byte.
bool overlap(const Layout& first, const Box& first_box, const Layout& second, const Box& second_box);

void copy_box(std::byte* to, const Layout& to_layout, const std::byte* from, const Layout& from_layout,
              const Box& box);

}  // namespace polykern::icd
