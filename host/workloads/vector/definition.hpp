#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/workloads/vector/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::vector {

/// Integers are added and multiplied unsigned, where wrapping round is defined.
template <class T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

template <class T>
T mapped(Operation operation, T alpha, T x, T y) {
  return static_cast<T>((operation == Operation::saxpy ? wrapping(alpha) * wrapping(x) : wrapping(x)) +
                        wrapping(y));
}

template <class T>
T combined(Operation operation, T a, T b) {
  const bool a_is_nan = std::is_floating_point_v<T> && std::isnan(a);
  if (operation == Operation::min) return a < b || a_is_nan ? a : b;
  if (operation == Operation::max) return a > b || a_is_nan ? a : b;
  return static_cast<T>(wrapping(a) + wrapping(b));
}

/// The pairwise reduction of one or more elements.
template <class T>
Partial<T> reduced(Operation operation, const T* x, const T* y, std::size_t count) {
  const auto term = [&](std::size_t i) -> Partial<T> {
    return operation == Operation::dot ? wrapping<Partial<T>>(x[i]) * wrapping<Partial<T>>(y[i]) : x[i];
  };
  if (count == 1) return term(0);
  if (count == 4)
    return combined(operation, combined(operation, term(0), term(1)), combined(operation, term(2), term(3)));
  const std::size_t half = std::bit_ceil(count) / 2;
  return combined(operation, reduced(operation, x, y, half),
                  reduced(operation, x + half, y + half, count - half));
}

/// Calls `chunk(result, x, y, count)` for each chunk of a task, timed, on the device's threads.
template <class Result, class T, class Chunk>
void for_each_chunk(Call& call, const Task& task, Chunk chunk) {
  const HostView<const T> x = task.x.read_bytes().as<const T>();
  const HostView<const T> y = task.y.read_bytes().as<const T>();
  const HostView<Result> result = overwrite<Result>(task.result);
  call.on_host([&] {
    cpu::parallel_for(ceil_div(x.size(), kChunk), {.parallel = x.size() > 4 * kChunk},
                      [&](std::size_t index) {
                        const std::size_t first = index * kChunk;
                        chunk(&result[task.reduces() ? index : first], &x[first], &y[first],
                              std::min(kChunk, x.size() - first));
                      });
  });
}

}  // namespace polykern::workloads::vector
