#include "array.hpp"

#include <polykern/routine.hpp>

#include "operands.hpp"

namespace polykern::python {
namespace {

thread_local int fuse_depth = 0;
thread_local std::vector<std::weak_ptr<Deferred>> deferred_results;

bool share_memory(const Expression& first, const Expression& second) {
  bool found = false;
  first.for_each_array([&](const AnyArray& one) {
    second.for_each_array([&](const AnyArray& other) { found = found || overlap(one, other); });
  });
  return found;
}

}  // namespace

void Deferred::compute() {
  if (!formula) return;
  const Expression source = *formula;  // another thread may finish first
  with_shared_memory({&source, 1}, [&] { assign(device, target, source); });
  formula.reset();
}

ArrayState::~ArrayState() {
  // Host memory that a queued kernel uses is freed only when that ends.
  if (!device_ || !device_->object().is_valid() || !(*device_)->info().unified_memory) return;
  std::shared_ptr<const void> node = stored_->node();
  stored_.reset();
  if ((*device_)->info().capabilities().is_asynchronous) release_without_gil(std::move(node));
}

ArrayState* ArrayState::of(nb::handle object) {
  const bool is_array =
      PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(package.array_type.ptr()));
  return is_array && nb::inst_ready(object) ? nb::inst_ptr<ArrayState>(object) : nullptr;
}

ArrayState ArrayState::deferring(const Expression& formula, const DeviceObject& device) {
  const Expression target = AnyArray::uninitialized(formula.dtype(), formula.shape());
  ArrayState array(target, device);
  array.deferred_ = std::make_shared<Deferred>(Deferred{*device, target, formula});
  deferred_results.push_back(array.deferred_);
  return array;
}

nb::object ArrayState::to_python() && {
  nb::object object = nb::inst_alloc(package.array_type);
  new (nb::inst_ptr<ArrayState>(object)) ArrayState(std::move(*this));
  nb::inst_mark_ready(object);
  return object;
}

const Expression& ArrayState::elements() const {
  return !is_deferred() ? *stored_ : view_of_formula_ ? *view_of_formula_ : *deferred_->formula;
}

const Expression& ArrayState::stored() const {
  if (deferred_) deferred_->compute();
  return *stored_;
}

std::optional<ArrayState> ArrayState::viewed(const std::function<Expression(const Expression&)>& view) const {
  ArrayState result(view(*stored_), device_);
  if (!result.stored_->view()) return std::nullopt;
  if (is_deferred()) {
    result.deferred_ = deferred_;
    result.view_of_formula_ = view(elements());
  }
  return result;
}

bool ArrayState::try_redefine(const Expression& formula) {
  if (!is_deferred() || view_of_formula_ || deferred_.use_count() != 1 || formula.shape() != shape() ||
      formula.dtype() != dtype())
    return false;
  deferred_->formula = formula;
  return true;
}

bool is_fusing() { return fuse_depth != 0; }

nb::object call_fused(const nb::callable& function, const nb::tuple& arguments, const nb::dict& keywords) {
  const std::size_t first = deferred_results.size();
  ++fuse_depth;
  nb::object result = nb::steal(PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr()));
  --fuse_depth;
  // What an exception's frames hold stays deferred, and on the list.
  if (!result.is_valid()) throw nb::python_error();
  if (is_fusing()) return result;
  for (std::size_t index = first; index < deferred_results.size(); ++index) {
    if (const std::shared_ptr<Deferred> alive = deferred_results[index].lock()) alive->compute();
  }
  std::erase_if(deferred_results, [](const std::weak_ptr<Deferred>& listed) {
    const std::shared_ptr<Deferred> alive = listed.lock();
    return !alive || !alive->formula;
  });
  return result;
}

void compute_readers_of(const Expression& target) {
  // By index, since dropping an array can run Python code that defers more.
  for (std::size_t index = 0; index < deferred_results.size(); ++index) {
    const std::shared_ptr<Deferred> alive = deferred_results[index].lock();
    if (alive && alive->formula && share_memory(*alive->formula, target)) alive->compute();
  }
}

}  // namespace polykern::python
