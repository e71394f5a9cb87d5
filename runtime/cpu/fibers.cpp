#include "runtime/cpu/fibers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::cpu {
namespace {

using abi::Fiber;
using abi::Wait;

// For printf, the math library and a signal's handler.
constexpr std::size_t kSpareStackBytes = 48 * core::kKiB;
constexpr std::size_t kSanitizerStackBytes = core::kMiB;  // to write a report
// Stacks a whole number of pages apart would have their tops in the same few sets of the cache.
constexpr std::size_t kStackStagger = 5 * std::size_t{64};

// In the order of the source. A call's arguments come before the call.
std::strong_ordering order_of(const abi::Place& first, const abi::Place& second) {
  const unsigned depth = std::min(first.depth, second.depth);
  const auto [left, right] = std::mismatch(first.steps, first.steps + depth, second.steps);
  return left != first.steps + depth ? *left <=> *right : second.depth <=> first.depth;
}

std::string line_of(const Fiber& fiber) { return fmt::format("{}:{}", fiber.place->file, fiber.place->line); }

}  // namespace

void FiberGroup::start(abi::Work& work, Function kernel, Function run_fibers, std::size_t stack_bytes,
                       bool checks) {
  const auto [width, height, depth] = work.range.local_sizes;
  const std::size_t items = std::size_t{width} * height * depth;
  const std::size_t stride =
      round_up(stack_bytes + (checks ? kSanitizerStackBytes : kSpareStackBytes), os::kPageBytes) +
      kStackStagger;
  if (stacks_.size() < items * stride) stacks_ = os::FencedPages(items * stride, kSpareStackBytes);
  fibers_.resize(items);
  places_.resize(items);
  for (std::size_t index = 0; index < items; ++index) {
    std::byte* const top = stacks_.data() + (index + 1) * stride - abi::kCallerBytes;
    std::memset(top, 0, abi::kCallerBytes);
    places_[index].depth = 0;
    fibers_[index] = {.stack = top,
                      .resume = kernel,
                      .work = &work,
                      .place = &places_[index],
                      .index = static_cast<unsigned short>(index)};
  }
  work.stacks = {reinterpret_cast<abi::Size>(stacks_.data()), stacks_.size()};
  work_ = &work;
  run_fibers_ = run_fibers;
  checks_ = checks;
  are_all_linked_ = false;
}

void FiberGroup::run_group() {
  if (!are_all_linked_) link_those([](const Fiber&) { return true; });
  for (;;) {
    run_linked();
    if (are_all_linked_ && !checks_) {
      if (work_->meetings + work_->ends == 0) continue;
      if (work_->ends == fibers_.size()) break;
    }
    std::array<unsigned, abi::kLargestGroup / abi::kSubGroupSize> met{};
    for (std::size_t first = 0; first < fibers_.size(); first += abi::kSubGroupSize) {
      const std::size_t size = std::min<std::size_t>(abi::kSubGroupSize, fibers_.size() - first);
      met[first / abi::kSubGroupSize] = meet(std::span(fibers_).subspan(first, size));
    }
    if (link_those([&](const Fiber& fiber) {
          return (met[fiber.index / abi::kSubGroupSize] >> fiber.index % abi::kSubGroupSize & 1) != 0;
        }))
      continue;
    if (checks_) check_barrier();
    if (!link_those([](const Fiber& fiber) { return fiber.wait == Wait::barrier; })) break;
  }
}

// False if there are none.
template <class Test>
bool FiberGroup::link_those(Test goes_on) {
  Fiber* last = &scheduler_;
  are_all_linked_ = true;
  for (Fiber& fiber : fibers_) {
    if (goes_on(fiber)) {
      last = last->next = &fiber;
    } else {
      are_all_linked_ = false;
    }
  }
  last->next = &scheduler_;
  return last != &scheduler_;
}

void FiberGroup::run_linked() {
  work_->meetings = work_->ends = 0;
  const os::StackBounds own = os::exchange_stack_bounds({stacks_.data(), stacks_.data() + stacks_.size()});
  run_fibers_(&scheduler_);
  os::exchange_stack_bounds(own);
}

// Completes a sub-group function for the lanes at the earliest place, and returns their bits. Going in that
// order makes divergent lanes reconverge.
unsigned FiberGroup::meet(std::span<Fiber> lanes) const {
  const Fiber* leader = nullptr;
  unsigned members = 0;
  unsigned votes = 0;
  std::array<unsigned, abi::kSubGroupSize> words{};
  for (unsigned lane = 0; lane < lanes.size(); ++lane) {
    const Fiber& fiber = lanes[lane];
    if (fiber.wait != Wait::sub_group) continue;
    const auto order =
        leader == nullptr ? std::strong_ordering::less : order_of(*fiber.place, *leader->place);
    if (std::is_lt(order)) {
      leader = &fiber;
      members = 0;
    }
    if (std::is_lteq(order)) members |= 1U << lane;
    if (fiber.word != 0) votes |= 1U << lane;
    words[lane] = fiber.word;
  }
  if (leader == nullptr) return 0;
  if (const unsigned missing = leader->members & ~members; checks_ && missing != 0) {
    throw CheckError(
        fmt::format("{}: only some work-items of a sub-group reach this function: {} does, and {} does not",
                    line_of(*leader), describe(*leader), describe(lanes[std::countr_zero(missing)])));
  }
  for (unsigned rest = members; rest != 0; rest &= rest - 1) {
    Fiber& fiber = lanes[std::countr_zero(rest)];
    fiber.word = words[fiber.source];
    fiber.members = members;
    fiber.votes = votes & members;
  }
  return members;
}

void FiberGroup::check_barrier() const {
  const auto waiting = std::ranges::find(fibers_, Wait::barrier, &Fiber::wait);
  if (waiting == fibers_.end()) return;
  const auto is_there = [&](const Fiber& fiber) {
    return fiber.wait == Wait::barrier && std::is_eq(order_of(*fiber.place, *waiting->place));
  };
  const auto other = std::ranges::find_if_not(fibers_, is_there);
  if (other == fibers_.end()) return;
  const std::string instead = other->wait == Wait::end ? "has ended"
                              : line_of(*other) != line_of(*waiting)
                                  ? "waits at " + line_of(*other)
                                  : "comes by another call or turn of a loop";
  throw CheckError(
      fmt::format("{}: only {} of the {} work-items of a group reach this barrier: {} waits here, and {} {}",
                  line_of(*waiting), std::ranges::count_if(fibers_, is_there), fibers_.size(),
                  describe(*waiting), describe(*other), instead));
}

std::string FiberGroup::describe(const Fiber& fiber) const {
  const abi::Range& range = work_->range;
  std::vector<abi::Size> id;
  for (unsigned axis = 0, rest = fiber.index; axis < range.work_dim; rest /= range.local_sizes[axis++])
    id.push_back(work_->group[axis] * range.local_sizes[axis] + rest % range.local_sizes[axis] +
                 range.offsets[axis]);
  return fmt::format("work-item ({})", fmt::join(id, ", "));
}

}  // namespace polykern::cpu
