#pragma once

#include <polykern/routine.hpp>

#include "host/routine/scheduler.hpp"

namespace polykern::routines {

/// Throws InputError unless the operands divide into the job's units, and no piece writes what another reads.
void check_operands(const Job& job);

/// Which devices take part in a job, and the largest piece of each.
struct Plan {
  std::vector<Device> devices;
  Division division;               ///< A member for each of `devices`.
  std::vector<std::string> notes;  ///< Which were left out, and why.
};

/// Whether the team is one device that can do the job in one piece.
bool needs_no_plan(const Team& team, const Job& job);

/// Throws if no member can do the job, with the reason of the first that has a variant for it.
Plan plan(const Routine& routine, const Team& team, const Job& job, const CallOptions& options);

/// Turns a plan for one piece into one for streaming, after the driver ran out of memory. The device's copies
/// of the divided operands are evicted.
void switch_to_streaming(Plan& plan, const Job& job);

/// Whether an operand is written and its old contents are read, so that a piece cannot be run on it twice.
bool updates_in_place(const Job& job, const Operand& operand);

/// The operands of a divided job, held on the host while pieces are taken from them.
class HostOperands {
 public:
  explicit HostOperands(const Job& job);

  /// `usual_units` is the size of the pieces that the device streams, if it does.
  Piece piece(std::size_t begin, std::size_t end, std::size_t usual_units) const;
  /// Copies a completed piece's results into the job's own arrays.
  void commit(const Piece& piece) const;

 private:
  std::span<std::byte> part_of(std::size_t operand, std::size_t begin, std::size_t end) const;
  AnyArray array_for(const Piece& piece, std::size_t index) const;

  const Job& job_;
  std::vector<HostView<std::byte>> views_;
};

}  // namespace polykern::routines
