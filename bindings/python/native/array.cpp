#include "array.hpp"

#include "threads.hpp"

namespace polykern::python {

ArrayState::~ArrayState() {
  if (!device_ || !device_->object().is_valid()) return;
  // Memory that goes back to the host or to another library is freed only when its kernels have ended.
  const DeviceInfo& info = (*device_)->info();
  if (owner_ != Owner::cuda_library && !(info.unified_memory && info.capabilities().is_asynchronous)) return;
  std::shared_ptr<const void> node = stored_->node();
  stored_.reset();
  whole_.reset();
  release_without_gil(std::move(node));
}

ArrayState* ArrayState::of(nb::handle object) {
  auto* const type = reinterpret_cast<PyTypeObject*>(package.array_type.ptr());
  return PyObject_TypeCheck(object.ptr(), type) && nb::inst_ready(object) ? nb::inst_ptr<ArrayState>(object)
                                                                          : nullptr;
}

nb::object ArrayState::to_python() && {
  nb::object object = nb::inst_alloc(package.array_type);
  new (nb::inst_ptr<ArrayState>(object)) ArrayState(std::move(*this));
  nb::inst_mark_ready(object);
  return object;
}

const Expression& ArrayState::elements(Chain& chain) const {
  if (deferred_) deferred_->compute_if_costly();
  if (!is_deferred()) return *stored_;
  chain.join(deferred_->chain());
  return formula();
}

const Expression& ArrayState::stored() const {
  if (deferred_) deferred_->compute();
  return *stored_;
}

bool ArrayState::has_foreign_gaps() const {
  return owner_ == Owner::host_library && size() < stored_->view().value().array.size();
}

std::optional<ArrayState> ArrayState::viewed(const std::function<Expression(const Expression&)>& view) const {
  ArrayState result(view(*stored_), device_, owner_);
  if (!result.stored_->view()) return std::nullopt;
  if (is_deferred()) {
    result.deferred_ = deferred_;
    result.view_of_formula_ = view(formula());
  }
  return result;
}

bool ArrayState::try_redefine(const Expression& formula, const Chain& operands) {
  if (!is_deferred() || view_of_formula_ || deferred_.use_count() != 1 || formula.shape() != shape() ||
      formula.dtype() != dtype())
    return false;
  deferred_->redefine(formula, operands);
  return true;
}

}  // namespace polykern::python
