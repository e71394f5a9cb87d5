#pragma once

#include <polykern/expression.hpp>

#include "package.hpp"

// Within `fuse`, elementwise results are not computed until something needs them in memory.
namespace polykern::python {

/// The longest run of deferred operations that leads to a result.
struct Chain {
  std::size_t length = 0;
  std::uint64_t first_kernel = UINT64_MAX;  ///< How many kernels the thread had ended when it began.

  void join(const Chain& other) {
    length = std::max(length, other.length);
    first_kernel = std::min(first_kernel, other.first_kernel);
  }
};

/// A result that has been put off. Its target takes no memory until it is computed.
class Deferred {
 public:
  /// `operands` is the chain of those that the formula reads.
  static std::shared_ptr<Deferred> make(const Device& device, const Expression& formula,
                                        const Chain& operands);

  const Expression& target() const { return target_; }
  /// Null once the target holds the elements. Throws if computing them failed.
  const Expression* formula() const;
  const Chain& chain() const { return chain_; }
  void redefine(const Expression& formula, const Chain& operands);

  void compute();
  /// Computes it if a loop would otherwise make its chain too long, or repeat it in kernel after kernel.
  void compute_if_costly();
  bool reads(const Expression& view) const;

 private:
  Deferred(const Device& device, const Expression& target) : device_(device), target_(target) {}

  Device device_;
  Expression target_;
  std::optional<Expression> formula_;
  Chain chain_;
  std::exception_ptr failure_;
};

bool is_fusing();
/// Call it for each kernel that reads operands at once.
void note_kernel_ended();
/// Calls a Python function with results deferred, and then computes those that are still alive.
nb::object call_fused(const nb::callable& function, const nb::tuple& arguments, const nb::dict& keywords);
/// Computes this thread's deferred results that read a view, since it is about to change.
void compute_readers_of(const Expression& view);

}  // namespace polykern::python
