#include <fmt/core.h>

#include <polykern/routine.hpp>
#include <polykern/shared_kernel.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
#include "runtime/source/group_window.hpp"

namespace polykern {
namespace {

void check_division(const Range& range, std::span<const Argument> arguments,
                    const std::vector<std::size_t>& divided) {
  if (range.global.rank() == 0 || range.local.rank() != range.global.rank())
    throw InputError("sharing a kernel needs both its global and its local size");
  const std::size_t axis = range.global.rank() - 1;
  if (range.local[axis] == 0 || range.global[axis] % range.local[axis] != 0) {
    throw InputError(fmt::format("the local size {} does not divide the global size {}", range.local[axis],
                                 range.global[axis]));
  }
  for (const std::size_t index : divided) {
    if (index >= arguments.size() || !core::Internals::is_array(arguments[index]))
      throw InputError(fmt::format("argument {} is not a buffer, so it cannot be divided", index + 1));
    if (const std::size_t size = arguments[index].array().size();
        range.global[axis] != 0 && size % range.global[axis] != 0) {
      throw InputError(fmt::format(
          "argument {} has {} elements, which do not divide among the {} of the range's last axis", index + 1,
          size, range.global[axis]));
    }
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].access() == Access::in || std::ranges::count(divided, index) != 0) continue;
    throw InputError(fmt::format("argument {} is written, so it must be declared as divided", index + 1));
  }
}

// One member's arguments. It writes to copies of its own, so a piece that fails changes nothing.
class Member {
 public:
  Member(const Kernel& kernel, std::span<const Argument> arguments) : kernel_(kernel) {
    for (const Argument& argument : arguments)
      arguments_.push_back(argument.access() == Access::in ? argument : inout(argument.array().clone()));
  }

  // Runs work-groups [begin, end) of `groups`, and copies their parts of the written arrays to `results`.
  void run(Call& call, const Range& range, std::uint64_t begin, std::uint64_t end, std::size_t groups,
           std::vector<std::vector<std::byte>>& results) {
    std::vector<Argument> arguments = arguments_;
    arguments.insert(arguments.end(), {static_cast<std::uint32_t>(range.global.rank() - 1), begin, end});
    auto done = std::exchange(done_, {});  // a member that fails is not checked for stray writes
    call.launch_list(kernel_, range, arguments);
    call.wait();
    core::DeviceState& state = core::state_of(call.device());
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (results[index].empty()) continue;
      const std::size_t group_bytes = results[index].size() / groups;
      const Argument written = in(arguments_[index].array());
      const core::Bindings binding(state, {&written, 1});
      state.driver()
          .download(results[index].data() + begin * group_bytes, *binding.arguments()[0].memory,
                    begin * group_bytes, (end - begin) * group_bytes)
          ->wait();
    }
    done.emplace_back(begin, end);
    done_ = std::move(done);
  }

  // Whether its copy of an argument has changed in a part that it did not run, or in one already collected.
  bool strayed(std::size_t index, const AnyArray& original, const std::vector<std::byte>& collected,
               std::size_t groups) {
    if (done_.empty()) return false;
    const auto mine = arguments_[index].array().read_bytes();
    const auto before = original.read_bytes();
    const std::size_t group_bytes = mine.size() / groups;
    const auto differs = [&](const std::byte* from, std::size_t begin, std::size_t end) {
      return !std::equal(mine.data() + begin * group_bytes, mine.data() + end * group_bytes,
                         from + begin * group_bytes);
    };
    std::ranges::sort(done_);
    std::size_t gap = 0;
    for (const auto& [begin, end] : done_) {
      if (differs(before.data(), std::exchange(gap, end), begin) || differs(collected.data(), begin, end))
        return true;
    }
    return differs(before.data(), gap, groups);
  }

 private:
  Kernel kernel_;
  std::vector<Argument> arguments_;
  std::vector<std::pair<std::size_t, std::size_t>> done_;
};

}  // namespace

SharedKernel::SharedKernel(const Team& team, const std::filesystem::path& file, std::string_view name,
                           const BuildOptions& options)
    : SharedKernel(team, std::vector{file}, name, options) {}

SharedKernel::SharedKernel(const Team& team, const std::vector<std::filesystem::path>& files,
                           std::string_view name, const BuildOptions& options)
    : team_(team) {
  if (options.language == Language::cuda || language_of(files) == Language::cuda)
    throw UnsupportedError("only OpenCL C can be shared, since members need not be CUDA devices");
  for (const Device& device : team.members()) {
    const std::string text = source::with_group_window(
        core::UserSource::read(core::state_of(device), files, options).tokens(), name);
    try {
      kernels_.push_back(
          device.build(text, {.opencl_options = options.opencl_options, .cuda_options = options.cuda_options})
              .kernel(name));
    } catch (const BuildError&) {
      device.build_files(files, options);  // for a log with the user's own line numbers
      throw;
    }
  }
}

void SharedKernel::launch(const Range& range, std::span<const Argument> arguments,
                          const std::vector<std::size_t>& divided, const CallOptions& options) const {
  check_division(range, arguments, divided);
  for (const Argument& argument : arguments) {
    if (core::Internals::is_array(argument)) require_access({argument});
  }
  const double start = core::now();
  const std::size_t axis = range.global.rank() - 1;
  const std::size_t groups = range.global[axis] / range.local[axis];
  std::vector<Member> members;
  for (const Kernel& kernel : kernels_) members.emplace_back(kernel, arguments);
  // The caller's arrays change only after every piece has succeeded.
  std::vector<std::vector<std::byte>> results;
  for (const Argument& argument : arguments)
    results.emplace_back(argument.access() == Access::in ? 0 : argument.array().size_bytes());

  // The kernel indexes whole arrays, so they are not operands, which would be cut into pieces.
  const Routine routine({.name = kernels_[0].info().name, .tolerates_build_errors = true});
  Report report;
  routine.run(team_, {.units = groups, .streams = false},
              {.stop = options.stop, .progress = options.progress, .report = &report},
              [&](Call& call, const Piece& piece) {
                members[std::ranges::find(team_.members(), call.device()) - team_.members().begin()].run(
                    call, range, piece.begin, piece.end, groups, results);
              });
  if (options.progress && report.pieces == 1) options.progress(1);

  // Only the declared parts are collected, so a write to any other would be silently lost.
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    for (Member& member : members) {
      if (results[index].empty() || !member.strayed(index, arguments[index].array(), results[index], groups))
        continue;
      throw InputError(fmt::format(
          "argument {} cannot be divided: the kernel wrote outside the part that belongs to its index on the "
          "range's last axis. Run it on one device, or make that axis the array's slowest",
          index + 1));
    }
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (groups != 0 && !results[index].empty())
      std::ranges::copy(results[index], arguments[index].array().write_bytes().begin());
  }
  // A bare kernel has no source or variant to report.
  report.source = report.variant = "";
  for (Share& share : report.shares) share.variant.clear();
  report.total_seconds = core::now() - start;
  if (options.report != nullptr) *options.report = std::move(report);
}

}  // namespace polykern
