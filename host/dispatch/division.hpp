#pragma once

#include <polykern/device.hpp>

#include "host/dispatch/job.hpp"
#include "runtime/core/pieces.hpp"

namespace polykern::dispatch {

/// Whether the device can hold the job's operands and scratch at once.
bool fits(const Device& device, const Job& job);

/// Who takes part in a job, and in what sizes.
struct Plan {
  std::vector<Device> devices;
  core::Division division;         ///< A member for each of `devices`.
  std::vector<std::string> notes;  ///< Who was left out, and why.

  bool is_one_piece() const {
    return devices.size() == 1 && division.members[0].most_units >= division.units;
  }
};

/// Throws if no member can do the job, with the first one's reason.
Plan plan(const Team& team, const Job& job);

/// The plan for a job that was to be one piece, and that the device's driver refused the memory for. The
/// device gives up what it holds of the operands that will be cut.
Plan plan_after_refusal(Plan whole, const Job& job);

/// Whether an operand is written and its old contents are read, so that work on it cannot be done twice.
bool updates_in_place(const Job& job, const Operand& operand);

/// The operands of a divided job, held on the host while pieces are cut from them.
class Cutter {
 public:
  explicit Cutter(const Job& job);

  /// `usual_units` is the size of the pieces that the device streams, if it does.
  Piece cut(std::size_t begin, std::size_t end, std::size_t usual_units) const;
  /// Brings a completed piece's results into the job's own arrays.
  void commit(const Piece& piece) const;

 private:
  std::span<std::byte> part_of(std::size_t operand, std::size_t begin, std::size_t end) const;

  const Job& job_;
  std::vector<HostView<std::byte>> views_;
  std::vector<bool> updates_in_place_;
};

}  // namespace polykern::dispatch
