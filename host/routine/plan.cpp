#include "host/routine/plan.hpp"

#include <fmt/core.h>

#include "runtime/core/device_state.hpp"
#include "runtime/core/ranking.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {
namespace routines {
namespace {

using core::Internals;

// One piece uploading, one computing and one downloading.
constexpr unsigned kStreamingSlots = 3;
// A member slower than this fraction of the best gains less than it costs in threads, builds and a late last
// piece.
constexpr double kLeastUsefulSpeed = 1.0 / 8;
// A discrete GPU needs the host's cores and memory to feed it, so the two work together only at similar
// speeds.
constexpr double kLeastUsefulAcrossLink = 1.0 / 3;
// Estimates in bytes a second, for ranking members only.
constexpr double kLinkRate = 30e9;
constexpr double kCoreRate = 8e9;

std::size_t unit_bytes(const Operand& operand) {
  return operand.per_unit * Internals::element_bytes(operand.array);
}

// The most units of halo that a piece can get.
std::size_t halo_units(const Job& job, const Operand& operand) {
  const Halo& halo = operand.halo;
  return halo.wraps ? halo.size() : std::min(halo.before, job.units) + std::min(halo.after, job.units);
}

// A job's device memory, in bytes.
struct Footprint {
  std::size_t shared = 0;     // inputs that every piece needs
  std::size_t per_piece = 0;  // scratch and halos
  std::size_t per_unit = 0;
  std::size_t operands = 0;
  std::size_t whole = 0;  // of the job as one piece
  std::size_t largest_whole = 0;
};

Footprint footprint_of(const Job& job) {
  Footprint bytes{.per_piece = job.scratch_bytes, .per_unit = job.scratch_bytes_per_unit};
  for (auto operand = job.operands.begin(); operand != job.operands.end(); ++operand) {
    const std::size_t halo = halo_units(job, *operand) * unit_bytes(*operand);
    const std::size_t size = operand->array.size_bytes() + (operand->halo.wraps ? halo : 0);
    const auto is_same = [&](const Operand& other) { return same_array(other.array, operand->array); };
    if (operand->halo.wraps || std::none_of(job.operands.begin(), operand, is_same)) bytes.operands += size;
    bytes.largest_whole = std::max(bytes.largest_whole, size);
    bytes.per_piece += halo;
    bytes.per_unit += unit_bytes(*operand);
    if (operand->per_unit == 0) bytes.shared += size;
  }
  bytes.whole = bytes.operands + job.scratch_bytes + job.scratch_bytes_per_unit * job.units;
  return bytes;
}

// Rounded-up blocks and the driver's own needs take the rest.
std::size_t usable_memory(const Device& device) {
  return std::min(device.memory_limit(), device.info().memory_bytes / 16 * 15);
}

std::size_t units_that_fit(const Device& device, const Job& job, const Footprint& bytes, unsigned slots) {
  const std::size_t room = usable_memory(device) / 16 * 15;
  const std::size_t fixed = bytes.shared + slots * bytes.per_piece;
  if (fixed > room) return 0;
  std::size_t units = (room - fixed) / slots / std::max<std::size_t>(bytes.per_unit, 1);
  for (const Operand& operand : job.operands) {
    if (operand.per_unit != 0) {
      const std::size_t in_buffer = device.largest_buffer() / unit_bytes(operand);
      units = std::min(units, in_buffer - std::min(in_buffer, halo_units(job, operand)));
    } else if (operand.array.size_bytes() > device.largest_buffer()) {
      return 0;
    }
  }
  return units / job.grain * job.grain;
}

bool streams_in_pieces(const Job& job) { return job.streams && job.units > job.grain; }

[[noreturn]] void refuse_size(const std::string& name, const Device& device, const Job& job,
                              const Footprint& bytes) {
  const std::string label = core::state_of(device).label();
  if (bytes.whole <= usable_memory(device)) {
    throw OutOfMemoryError(fmt::format("{} needs an array of {}, and the largest allocation on {} is {}",
                                       name, describe_bytes(bytes.largest_whole), label,
                                       describe_bytes(device.largest_buffer())));
  }
  const std::size_t piece = (bytes.shared + bytes.per_piece + bytes.per_unit * job.grain) * 16 / 15;
  throw OutOfMemoryError(fmt::format(
      "{} needs {}, and the memory limit on {} is {}{}", name, describe_bytes(bytes.whole), label,
      describe_bytes(usable_memory(device)),
      streams_in_pieces(job) ? ", too little even for one piece of " + describe_bytes(piece) : ""));
}

unsigned slots_for(const Device& device) {
  const bool transfers =
      device.info().capabilities().has_buffers && !core::state_of(device).allocator().works_in_place();
  return transfers ? kStreamingSlots : 1;
}

Division::Member member_for(const std::string& name, const Device& device, const Job& job, bool alone) {
  const DeviceInfo& info = device.info();
  if (job.type == DType::f64 && !info.f64) {
    throw UnsupportedError(fmt::format("{} has no f64 (cl_khr_fp64): use f32, or another device",
                                       core::state_of(device).label()));
  }
  const Footprint bytes = footprint_of(job);
  const double rate = core::nominal_rate(info);
  const double byte_rate = info.unified_memory ? kCoreRate * std::max(info.compute_units, 1U) : kLinkRate;
  const double seconds = job.operations / rate + static_cast<double>(bytes.operands) / byte_rate;
  Division::Member member{
      job.operations == 0 ? rate : static_cast<double>(job.units) / std::max(seconds, 1e-9), job.units};
  const bool holds_all = fits(device, job);
  if (holds_all && (alone || bytes.per_unit == 0 || slots_for(device) == 1)) return member;
  if (!holds_all && !streams_in_pieces(job)) refuse_size(name, device, job, bytes);
  for (member.slots = slots_for(device); member.slots != 0; --member.slots) {
    member.most_units = units_that_fit(device, job, bytes, member.slots);
    if (member.most_units != 0) return member;
  }
  if (!holds_all) refuse_size(name, device, job, bytes);
  return {member.speed, job.units};
}

}  // namespace

void check_operands(const Job& job) {
  if (job.grain == 0) throw InputError("a job's grain must be at least 1");
  for (const Operand& operand : job.operands) {
    const auto refuse = [&](std::string_view why) {
      throw InputError(fmt::format("operand {} {}", &operand - job.operands.data(), why));
    };
    const std::size_t size = operand.array.size();
    const bool is_written = operand.access != Access::in;
    if (operand.halo.size() != 0 && (is_written || operand.per_unit == 0))
      refuse("has a halo, which only a divided input can have");
    if (operand.per_unit == 0) {
      if (is_written && size != 0 && job.units > job.grain)
        refuse("is written, so it needs a number of elements for each unit");
      continue;
    }
    if (ceil_div(size, operand.per_unit) != job.units ||
        (size % operand.per_unit != 0 && (!job.ragged || operand.halo.wraps)))
      refuse(fmt::format("has {} elements, which do not divide into {} units of {}", size, job.units,
                         operand.per_unit));
    for (const Operand& other : job.operands) {
      if (!is_written || !overlap(other.array, operand.array)) continue;
      if (same_array(other.array, operand.array) && other.per_unit == operand.per_unit &&
          other.halo.size() == 0)
        continue;
      refuse(fmt::format(
          "is written, and shares memory with operand {}, which has a halo or divides differently: "
          "clone() the input",
          &other - job.operands.data()));
    }
  }
}

bool needs_no_plan(const Team& team, const Job& job) {
  const Device& device = team.members().front();
  return team.members().size() == 1 && (job.type != DType::f64 || device.info().f64) && fits(device, job);
}

Plan plan(const Routine& routine, const Team& team, const Job& job, const CallOptions& options) {
  const bool alone = team.members().size() == 1;
  Plan result{.division = {job.units, job.grain, {}, job.streams}};
  const auto leave_out = [&](const Device& device, std::string_view why) {
    result.notes.push_back(fmt::format("{} is left out: {}", device.info().id, why));
  };
  std::vector<std::pair<Device, Division::Member>> able;
  std::exception_ptr first_refusal;
  for (const Device& device : team.members()) {
    bool has_variant = false;
    try {
      if (!alone) routine.configurations(device, traits_of(job), {.variant = options.variant});
      has_variant = true;
      able.emplace_back(device, member_for(routine.name(), device, job, alone));
    } catch (const Error& error) {
      if (!is_recoverable(error, false)) throw;
      if (has_variant && !first_refusal) first_refusal = std::current_exception();
      leave_out(device, error.what());
    }
  }
  if (able.empty() && first_refusal) std::rethrow_exception(first_refusal);
  if (able.empty()) {
    throw UnsupportedError(fmt::format("{} has no variant {}for this job on any of {}", routine.name(),
                                       options.variant.empty() ? "" : '"' + options.variant + "\" ",
                                       team.id()));
  }

  const auto best =
      std::ranges::max_element(able, {}, [](const auto& candidate) { return candidate.second.speed; });
  for (const auto& [device, member] : able) {
    const bool across_link = device.info().unified_memory != best->first.info().unified_memory;
    const double least_speed =
        best->second.speed * (across_link ? kLeastUsefulAcrossLink : kLeastUsefulSpeed);
    if (device != best->first && job.units <= job.grain) {
      leave_out(device, "this job does not divide");
    } else if (job.operations != 0 && member.speed < least_speed) {
      leave_out(device, "it is too slow to help " + best->first.info().id);
    } else {
      result.devices.push_back(device);
      result.division.members.push_back(member);
    }
  }
  if (result.devices.size() == 1 && !alone)
    result.division.members[0] = member_for(routine.name(), result.devices[0], job, true);
  return result;
}

void switch_to_streaming(Plan& plan, const Job& job) {
  core::DeviceState& state = core::state_of(plan.devices[0]);
  for (const Operand& operand : job.operands) {
    if (operand.per_unit != 0) Internals::storage(operand.array).evict_if_idle(state);
  }
  state.allocator().trim();
  Division::Member& member = plan.division.members[0];
  member.slots = slots_for(plan.devices[0]);
  member.most_units = std::max<std::size_t>(job.units / 2 / member.slots / job.grain, 1) * job.grain;
}

bool updates_in_place(const Job& job, const Operand& operand) {
  if (operand.access != Access::out) return operand.access == Access::inout;
  return std::ranges::any_of(job.operands, [&](const Operand& other) {
    return other.access == Access::in && overlap(other.array, operand.array);
  });
}

HostOperands::HostOperands(const Job& job) : job_(job) {
  for (const Operand& operand : job.operands) {
    const Access access = updates_in_place(job, operand) ? Access::inout : operand.access;
    views_.push_back(operand.per_unit == 0 ? HostView<std::byte>() : Internals::view(operand.array, access));
  }
}

std::span<std::byte> HostOperands::part_of(std::size_t operand, std::size_t begin, std::size_t end) const {
  const HostView<std::byte>& view = views_[operand];
  const std::size_t unit = unit_bytes(job_.operands[operand]);
  return {view.data() + std::min(begin * unit, view.size()), view.data() + std::min(end * unit, view.size())};
}

AnyArray HostOperands::array_for(const Piece& piece, std::size_t index) const {
  const Operand& operand = job_.operands[index];
  const Halo halo = piece.halo(index);
  const bool crosses_end = halo.before > piece.begin || piece.end + halo.after > job_.units;
  std::size_t first = (piece.begin + job_.units - halo.before % job_.units) % job_.units;
  std::span<std::byte> part = part_of(index, first, piece.end + halo.after);
  const Shape shape{crosses_end ? (piece.size() + halo.size()) * operand.per_unit
                                : part.size() / Internals::element_bytes(operand.array)};
  if (!crosses_end && !updates_in_place(job_, operand))
    return Internals::borrow_like(operand.array, shape, part, operand.access != Access::in);

  // A halo that wraps is not contiguous, and a piece that fails must leave its inputs as they were, to be
  // redone.
  const AnyArray copy = Internals::zeros_like(operand.array, shape);
  if (operand.access == Access::out) return copy;
  const HostView<std::byte> bytes = copy.write_bytes();
  for (std::size_t done = 0; done < bytes.size(); done += part.size(), first = 0) {
    part = part_of(index, first, job_.units);
    core::gather_rows(bytes.data() + done, {part.data(), std::min(part.size(), bytes.size() - done)});
  }
  return copy;
}

Piece HostOperands::piece(std::size_t begin, std::size_t end, std::size_t usual_units) const {
  Piece piece{job_, begin, end};
  for (const Operand& operand : job_.operands) {
    const std::size_t index = piece.arrays.size();
    piece.arrays.push_back(operand.per_unit == 0 ? operand.array : array_for(piece, index));
    if (operand.per_unit != 0 && usual_units != 0)
      Internals::storage(piece[index])
          .allocate_like(part_of(index, 0, usual_units + halo_units(job_, operand)).size());
  }
  return piece;
}

void HostOperands::commit(const Piece& piece) const {
  // Downloads can fail, so they all come first: a piece is applied in full or not at all.
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (job_.operands[index].access != Access::in) piece[index].read_bytes();
  }
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const std::span<std::byte> part = part_of(index, piece.begin, piece.end);
    if (!part.empty() && updates_in_place(job_, job_.operands[index]))
      Internals::storage(piece[index]).read_rows({part.data(), part.size()});
  }
}

}  // namespace routines

bool fits(const Device& device, const Job& job) {
  if (!device.info().capabilities().has_buffers) return true;
  const routines::Footprint bytes = routines::footprint_of(job);
  return bytes.whole <= routines::usable_memory(device) && bytes.largest_whole <= device.largest_buffer();
}

}  // namespace polykern
