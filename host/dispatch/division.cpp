#include "host/dispatch/division.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/dispatch/call.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/ranking.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"

namespace polykern::dispatch {
namespace {

using core::Internals;

// One piece going up, one computing, one coming down.
constexpr unsigned kStreamingLanes = 3;
// A member slower than this part of the best gains less than it costs in threads, builds and a late last
// piece.
constexpr double kLeastUsefulSpeed = 1.0 / 8;
// A card needs the host's cores and memory to feed it, so those two help each other only if they are close.
constexpr double kLeastUsefulAcrossLink = 1.0 / 3;
// Guesses in bytes a second, for ranking members only.
constexpr double kLinkRate = 30e9;
constexpr double kCoreRate = 8e9;

struct Footprint {
  std::size_t shared = 0;  // inputs that every piece needs
  std::size_t per_unit = 0;
  std::size_t operands = 0;
  std::size_t whole = 0;  // of the job as one piece
  std::size_t largest_shared = 0;
  std::size_t largest_per_unit = 0;
  std::size_t largest_whole = 0;
};

Footprint footprint_of(const Job& job) {
  Footprint bytes{.per_unit = job.scratch_bytes_per_unit,
                  .whole = job.scratch_bytes + job.scratch_bytes_per_unit * job.units};
  std::vector<const core::Storage*> counted;
  for (const Operand& operand : job.operands) {
    const std::size_t size = operand.array.size_bytes();
    const std::size_t per_unit = operand.per_unit * Internals::element_bytes(operand.array);
    if (std::ranges::count(counted, &Internals::storage(operand.array)) == 0) bytes.operands += size;
    counted.push_back(&Internals::storage(operand.array));
    bytes.largest_whole = std::max(bytes.largest_whole, size);
    bytes.per_unit += per_unit;
    bytes.largest_per_unit = std::max(bytes.largest_per_unit, per_unit);
    if (per_unit != 0) continue;
    bytes.shared += size;
    bytes.largest_shared = std::max(bytes.largest_shared, size);
  }
  bytes.whole += bytes.operands;
  return bytes;
}

// Rounded-up blocks and the driver's own needs take the rest.
std::size_t usable_memory(const Device& device) {
  const std::size_t limit = core::state_of(device).allocator().limit();
  return std::min(limit, device.info().memory_bytes / 16 * 15);
}

std::size_t units_that_fit(const Device& device, const Job& job, const Footprint& bytes, unsigned lanes) {
  const std::size_t room = usable_memory(device) / 16 * 15;
  const std::size_t largest = core::state_of(device).allocator().largest_block();
  const std::size_t fixed = bytes.shared + lanes * job.scratch_bytes;
  if (fixed > room || bytes.largest_shared > largest) return 0;
  const std::size_t units = std::min((room - fixed) / lanes / std::max<std::size_t>(bytes.per_unit, 1),
                                     largest / std::max<std::size_t>(bytes.largest_per_unit, 1));
  return units / job.grain * job.grain;
}

[[noreturn]] void refuse_size(const Device& device, const Job& job, const Footprint& bytes) {
  core::DeviceState& state = core::state_of(device);
  if (bytes.whole <= usable_memory(device)) {
    throw OutOfMemoryError(fmt::format("{} needs an array of {}, and the largest allocation on {} is {}",
                                       job.routine, core::describe_bytes(bytes.largest_whole), state.label(),
                                       core::describe_bytes(state.allocator().largest_block())));
  }
  throw OutOfMemoryError(fmt::format("{} needs {}, and the memory limit on {} is {}{}", job.routine,
                                     core::describe_bytes(bytes.whole), state.label(),
                                     core::describe_bytes(usable_memory(device)),
                                     job.streams ? ", too little even for one piece" : ""));
}

unsigned lanes_for(const Device& device) {
  return core::state_of(device).allocator().works_in_place() || !device.info().runs_kernels()
             ? 1
             : kStreamingLanes;
}

core::Division::Member member_for(const Device& device, const Job& job, const Footprint& bytes, bool alone) {
  const DeviceInfo& info = device.info();
  if (job.type == DType::f64 && !info.f64) {
    throw UnsupportedError(fmt::format("{} has no f64 (cl_khr_fp64): use f32, or another device",
                                       core::state_of(device).label()));
  }
  const double byte_rate = info.unified_memory ? kCoreRate * std::max(info.compute_units, 1U) : kLinkRate;
  const double seconds =
      job.operations / core::nominal_rate(info) + static_cast<double>(bytes.operands) / byte_rate;
  core::Division::Member member{static_cast<double>(job.units) / std::max(seconds, 1e-9), job.units};
  const unsigned lanes = lanes_for(device);
  const bool holds_all = fits(device, job);
  if (holds_all && (alone || lanes == 1)) return member;
  if (!holds_all && (!job.streams || job.units <= job.grain)) refuse_size(device, job, bytes);
  for (member.lanes = lanes; member.lanes != 0; --member.lanes) {
    member.most_units = units_that_fit(device, job, bytes, member.lanes);
    if (member.most_units != 0) return member;
  }
  if (!holds_all) refuse_size(device, job, bytes);
  return {member.speed, job.units};
}

}  // namespace

bool fits(const Device& device, const Job& job) {
  if (!device.info().runs_kernels()) return true;
  const Footprint bytes = footprint_of(job);
  return bytes.whole <= usable_memory(device) &&
         bytes.largest_whole <= core::state_of(device).allocator().largest_block();
}

Plan plan(const Team& team, const Job& job) {
  const Footprint bytes = footprint_of(job);
  Plan result{.division = {job.units, job.grain, {}, job.streams}};
  std::vector<std::pair<Device, core::Division::Member>> able;
  std::exception_ptr first_refusal;
  for (const Device& device : team.members()) {
    try {
      able.emplace_back(device, member_for(device, job, bytes, team.members().size() == 1));
    } catch (const Error& error) {
      if (!first_refusal) first_refusal = std::current_exception();
      result.notes.push_back(fmt::format("{} is left out: {}", device.info().id, error.what()));
    }
  }
  if (able.empty()) std::rethrow_exception(first_refusal);

  const auto best =
      std::ranges::max_element(able, {}, [](const auto& candidate) { return candidate.second.speed; });
  const bool divides = job.units > job.grain;
  for (const auto& [device, member] : able) {
    const bool across_link = device.info().unified_memory != best->first.info().unified_memory;
    if (device == best->first ||
        (divides &&
         member.speed >= best->second.speed * (across_link ? kLeastUsefulAcrossLink : kLeastUsefulSpeed))) {
      result.devices.push_back(device);
      result.division.members.push_back(member);
    } else {
      result.notes.push_back(fmt::format(
          "{} is left out: {}", device.info().id,
          divides ? "it is too slow to help " + best->first.info().id : "this job does not divide"));
    }
  }
  if (result.devices.size() == 1 && team.members().size() > 1)
    result.division.members[0] = member_for(result.devices[0], job, bytes, true);
  return result;
}

Plan plan_after_refusal(Plan whole, const Job& job) {
  core::DeviceState& state = core::state_of(whole.devices[0]);
  for (const Operand& operand : job.operands) {
    if (operand.per_unit != 0) Internals::storage(operand.array).evict_if_idle(state);
  }
  state.allocator().trim();
  core::Division::Member& member = whole.division.members[0];
  member.lanes = lanes_for(whole.devices[0]);
  member.most_units = std::max<std::size_t>(job.units / 2 / member.lanes / job.grain, 1) * job.grain;
  return whole;
}

bool updates_in_place(const Job& job, const Operand& operand) {
  if (operand.access != Access::out) return operand.access == Access::inout;
  return std::ranges::any_of(job.operands, [&](const Operand& other) {
    return other.access == Access::in && overlap(other.array, operand.array);
  });
}

Cutter::Cutter(const Job& job) : job_(job) {
  for (const Operand& operand : job.operands) {
    updates_in_place_.push_back(updates_in_place(job, operand));
    const Access access = updates_in_place_.back() ? Access::inout : operand.access;
    views_.push_back(operand.per_unit == 0 ? HostView<std::byte>()
                                           : Internals::storage(operand.array).view(access));
  }
}

std::span<std::byte> Cutter::part_of(std::size_t operand, std::size_t begin, std::size_t end) const {
  const HostView<std::byte>& view = views_[operand];
  const std::size_t unit_bytes =
      job_.operands[operand].per_unit * Internals::element_bytes(job_.operands[operand].array);
  return {view.data() + std::min(begin * unit_bytes, view.size()),
          view.data() + std::min(end * unit_bytes, view.size())};
}

Piece Cutter::cut(std::size_t begin, std::size_t end, std::size_t usual_units) const {
  Piece piece{begin, end, {}};
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const Operand& operand = job_.operands[index];
    const std::span<std::byte> part = part_of(index, begin, end);
    const Shape shape{part.size() / Internals::element_bytes(operand.array)};
    if (operand.per_unit == 0) {
      piece.arrays.push_back(operand.array);
    } else if (!updates_in_place_[index]) {
      piece.arrays.push_back(
          Internals::borrow_like(operand.array, shape, part, operand.access != Access::in));
    } else {
      // A piece that fails midway must leave its inputs for whoever redoes it.
      piece.arrays.push_back(Internals::zeros_like(operand.array, shape));
      if (operand.access == Access::inout)
        core::gather_rows(piece.arrays.back().write_bytes().data(), {part.data(), part.size()});
    }
    if (operand.per_unit != 0)
      Internals::storage(piece.arrays.back()).allocate_like(part_of(index, 0, usual_units).size());
  }
  return piece;
}

void Cutter::commit(const Piece& piece) const {
  // Whatever can fail comes first, so that a piece lands whole or not at all.
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (job_.operands[index].access != Access::in) piece[index].read_bytes();
  }
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const std::span<std::byte> part = part_of(index, piece.begin, piece.end);
    if (updates_in_place_[index]) Internals::storage(piece[index]).read_rows({part.data(), part.size()});
  }
}

}  // namespace polykern::dispatch
