#pragma once

#include <polykern/argument.hpp>
#include <string>
#include <vector>

namespace polykern::dispatch {

struct Operand {
  AnyArray array;
  Access access;
  /// Elements in each unit of the job; the last unit may be short. 0 for an input that every piece needs
  /// whole.
  std::size_t per_unit = 0;
};

/// What a workload says about one call: which variants apply, and how the work divides.
struct Job {
  std::string routine;              ///< Its folder, in host/workloads and the kernel folders.
  DType type;                       ///< Kernels get it as the macro T. Its name is a trait.
  std::vector<std::string> traits;  ///< What tuning may depend on, such as "mandelbrot".
  double operations = 0;            ///< Roughly, in all: it sizes launches and first pieces.

  std::size_t units = 1;  ///< Rows, chunks, levels: parts that can be done apart. 1 if it does not divide.
  std::size_t grain = 1;  ///< Pieces are multiples of this many units.
  std::vector<Operand> operands;
  std::size_t scratch_bytes = 0;           ///< Device memory that any piece takes beyond its operands,
  std::size_t scratch_bytes_per_unit = 0;  ///< and for each of its units.
  bool streams = true;  ///< If false, a job that does not fit a device is refused with both numbers.
};

/// Units [begin, end) of a job. A job done in one piece gets its own arrays, wherever they are resident.
/// Otherwise each divided operand is a flat array of just those units.
struct Piece {
  std::size_t begin;
  std::size_t end;
  std::vector<AnyArray> arrays;  ///< One for each operand.

  std::size_t size() const { return end - begin; }
  const AnyArray& operator[](std::size_t operand) const { return arrays[operand]; }
};

}  // namespace polykern::dispatch
