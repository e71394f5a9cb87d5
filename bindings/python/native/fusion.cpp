#include "fusion.hpp"

#include "operands.hpp"

namespace polykern::python {
namespace {

struct Fusion {
  int depth = 0;
  std::uint64_t kernels_ended = 0;
  std::vector<std::weak_ptr<Deferred>> results;
};
thread_local Fusion fusion;

// Returns the first failure. Each result keeps its own, for whoever uses it.
std::exception_ptr compute_survivors() {
  std::exception_ptr first;
  for (const std::weak_ptr<Deferred>& result : std::exchange(fusion.results, {})) {
    try {
      if (const std::shared_ptr<Deferred> alive = result.lock()) alive->compute();
    } catch (const Error&) {
      if (!first) first = std::current_exception();
    }
  }
  return first;
}

}  // namespace

std::shared_ptr<Deferred> Deferred::make(const Device& device, const Expression& formula,
                                         const Chain& operands) {
  auto result =
      std::make_shared<Deferred>(Deferred(device, AnyArray::uninitialized(formula.dtype(), formula.shape())));
  result->redefine(formula, operands);
  fusion.results.push_back(result);
  return result;
}

const Expression* Deferred::formula() const {
  if (failure_) std::rethrow_exception(failure_);
  return formula_ ? &*formula_ : nullptr;
}

void Deferred::redefine(const Expression& formula, const Chain& operands) {
  formula_ = formula;
  chain_ = {operands.length + 1, std::min(operands.first_kernel, fusion.kernels_ended)};
}

void Deferred::compute() {
  if (formula() == nullptr) return;
  const Expression source = *formula_;  // another thread may finish first
  try {
    with_shared_memory({&source, 1}, [&] { assign(device_, target_, source); });
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  formula_.reset();
  if (failure_) std::rethrow_exception(failure_);
}

void Deferred::compute_if_costly() {
  constexpr std::size_t kLongest = 256;
  // About where repeating the operations starts to cost more than a pass over memory.
  constexpr std::size_t kLongestRepeated = 8;
  constexpr std::uint64_t kMostRepeats = 4;
  if (chain_.length >= kLongest ||
      (chain_.length >= kLongestRepeated && fusion.kernels_ended - chain_.first_kernel >= kMostRepeats))
    compute();
}

bool Deferred::reads(const Expression& view) const { return formula_ && may_share_memory(*formula_, view); }

bool is_fusing() { return fusion.depth != 0; }

void note_kernel_ended() { ++fusion.kernels_ended; }

nb::object call_fused(const nb::callable& function, const nb::tuple& arguments, const nb::dict& keywords) {
  ++fusion.depth;
  nb::object result;
  try {
    result = call_python(function, arguments, keywords);
  } catch (const nb::python_error&) {
    if (--fusion.depth == 0) compute_survivors();  // the function's own error matters more
    throw;
  }
  if (--fusion.depth != 0) return result;
  if (const std::exception_ptr failure = compute_survivors()) std::rethrow_exception(failure);
  return result;
}

void compute_readers_of(const Expression& view) {
  std::erase_if(fusion.results, [](const std::weak_ptr<Deferred>& result) { return result.expired(); });
  // A copy, since dropping an array can run Python code that defers more.
  for (const std::weak_ptr<Deferred>& result : std::vector(fusion.results)) {
    if (const std::shared_ptr<Deferred> alive = result.lock(); alive && alive->reads(view)) alive->compute();
  }
}

}  // namespace polykern::python
