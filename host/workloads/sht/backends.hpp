#pragma once

#include <cmath>

#include "host/workloads/builtin.hpp"
#include "host/workloads/sht/tables.hpp"

namespace polykern::workloads::sht {

inline const Routine& routine() { return builtin_routine("sht"); }

/// The rings that a CPU's thread tabulates together.
constexpr unsigned kRun = 512;
/// A CPU's Legendre stage works in nlat lines of two vectors, and this many more for padding.
constexpr unsigned kSpareLines = 32;

/// Part of one stage: the orders [begin, end) of the Legendre stage, or those levels of the Fourier stage.
struct Task {
  const Tables& tables;
  Sphere sphere;
  Direction direction;
  AnyArray to;
  AnyArray from;
  unsigned begin = 0;
  unsigned end = 0;
};

/// One variant's kernels, ready for one call.
struct Stages {
  /// Fills a table with the task's orders.
  std::function<void(const Task&, const AnyArray& table)> tabulate;
  std::function<void(const Task&, const AnyArray& table)> legendre;
  std::function<void(const Task&)> fourier;
  /// Optional: the Legendre stage without a table.
  std::function<void(const Task&)> recurrence{};
};

Stages device_stages(Call& call, const Task& whole);
Stages simd_stages(Call& call, DType precision);
/// On one thread for `serial`, and as a parallel loop for `openmp`.
Stages plain_stages(Call& call, DType precision);

/// The host's `tabulate`, which also serves a device that has no f64.
void tabulate_on_host(const Task& task, const AnyArray& table);

}  // namespace polykern::workloads::sht
