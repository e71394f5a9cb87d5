#include "box.hpp"

#include <cstring>

#include "api.hpp"

namespace polykern::icd {

Layout Layout::moved_by(const Box& origin) const {
  Layout moved = *this;
  for (const auto& [steps, pitch] : {std::pair(origin[0], std::size_t{1}), std::pair(origin[1], row_pitch),
                                     std::pair(origin[2], slice_pitch)}) {
    require(pitch == 0 || steps <= (SIZE_MAX - moved.offset) / pitch, CL_INVALID_VALUE);
    moved.offset += steps * pitch;
  }
  return moved;
}

std::size_t Layout::end_of(const Box& box) const { return moved_by({box[0], box[1] - 1, box[2] - 1}).offset; }

// The rows of each rise, so one pass over both finds any two that meet.
bool overlap(const Layout& first, const Box& first_box, const Layout& second, const Box& second_box) {
  if (first.end_of(first_box) <= second.offset || second.end_of(second_box) <= first.offset) return false;
  std::size_t first_row = 0;
  std::size_t second_row = 0;
  while (first_row < first_box[1] * first_box[2] && second_row < second_box[1] * second_box[2]) {
    const std::size_t one = first.offset_of_row(first_box, first_row);
    const std::size_t other = second.offset_of_row(second_box, second_row);
    if (one < other + second_box[0] && other < one + first_box[0]) return true;
    ++(one < other ? first_row : second_row);
  }
  return false;
}

// A program may read a buffer into the very memory that it gave with CL_MEM_USE_HOST_PTR, hence memmove.
void copy_box(std::byte* to, const Layout& to_layout, const std::byte* from, const Layout& from_layout,
              const Box& box) {
  const bool is_one_run = to_layout.is_contiguous(box) && from_layout.is_contiguous(box);
  const Box runs = is_one_run ? Box{bytes_in(box), 1, 1} : box;
  for (std::size_t row = 0; row < runs[1] * runs[2]; ++row)
    std::memmove(to + to_layout.offset_of_row(runs, row), from + from_layout.offset_of_row(runs, row),
                 runs[0]);
}

}  // namespace polykern::icd
