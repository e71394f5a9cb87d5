#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

#include "host/bench/peer.hpp"
#include "host/io/settings.hpp"
#include "host/io/value.hpp"

namespace polykern::bench {

/// What one run must do, whoever does it.
struct Work {
  double bytes = 0;               ///< Each input read once, and each output written once.
  double operations = 0;          ///< Arithmetic, with a multiply-add as two.
  DType arithmetic = DType::f32;  ///< Whose peak bounds `operations`; `opaque` if no measured peak does.
  double amount = 0;              ///< What the rate counts,
  std::string unit;               ///< in "B", "FLOP", "cells", "keys" and so on.
  double serial_seconds = 0;      ///< A guess, only to decide whether `serial` fits the time budget.
};

struct Verdict {
  bool right = false;
  std::string method;  ///< Such as "all elements" or "random projections".
  std::string detail;  ///< What was wrong.
  /// False if finding no fault proves nothing; `method` then says why.
  bool conclusive = true;
};

/// One workload at one size, with its random inputs.
class Problem {
 public:
  virtual ~Problem() = default;

  /// Computes `outputs` from `inputs`, which it leaves as they are.
  virtual void run(const Team& team, const CallOptions& options) = 0;
  /// Checks what the last run, or a peer, left in `outputs`.
  virtual Verdict verify() = 0;
  /// Times of the last run's stages, or anything else worth showing beside it.
  virtual io::Record details() const { return {}; }

  io::Record parameters;
  Work work;
  std::vector<AnyArray> inputs;
  std::vector<AnyArray> outputs;
  std::vector<std::string> traits;  ///< Those of its Job, with the type's name: what tuning is stored for.
  std::optional<PeerTask> peer_task;
};

struct Flag {
  std::string name;
  std::string help;
};

/// All that benchmarks, tuning and studies know of a workload.
struct Workload {
  std::string name;
  std::string routine;      ///< Whose variants it runs.
  std::vector<Flag> flags;  ///< Beyond --size and --precision.
  bool has_precision = true;
  std::string cpu_size;  ///< The --size that fills a few cores for a moment,
  std::string gpu_size;  ///< and a large GPU.
  /// The settings always have --size.
  std::function<std::unique_ptr<Problem>(const io::Settings&)> make;
};

}  // namespace polykern::bench
