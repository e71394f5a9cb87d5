#pragma once

#include <array>
#include <vector>

namespace polykern::arrays {

constexpr std::size_t kMostAxes = 32;

/// A number for each of kMostAxes axes, which starts as 0. A small call copies many of these, so the usual
/// few axes take little room and no allocation.
template <class T>
class PerAxis {
 public:
  PerAxis(T first = 0, T second = 0) : usual_{first, second} {}

  T operator[](std::size_t axis) const {
    return axis < kUsual ? usual_[axis] : rest_.empty() ? 0 : rest_[axis - kUsual];
  }
  T& operator[](std::size_t axis) {
    if (axis < kUsual) return usual_[axis];
    rest_.resize(kMostAxes - kUsual);
    return rest_[axis - kUsual];
  }

  bool operator==(const PerAxis& other) const {
    const std::size_t axes = rest_.empty() && other.rest_.empty() ? kUsual : kMostAxes;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if ((*this)[axis] != other[axis]) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t kUsual = 4;
  std::array<T, kUsual> usual_;
  std::vector<T> rest_;
};

}  // namespace polykern::arrays
