#pragma once

#include <list>

#include "host/arrays/engine.hpp"
#include "host/workloads/builtin.hpp"

namespace polykern::arrays {

inline const Routine& routine() {
  static const Routine& found = builtin_routine("arrays");
  return found;
}

/// The work of one library call on one device. Each stage and check runs once in it.
class Evaluation {
 public:
  explicit Evaluation(Call& call) : call_(call) {}
  Call& call() const { return call_; }

  /// `target` is a view of an array, and `source` has its type and broadcasts to it.
  void assign(const Expression& target, const Expression& source);
  /// Writes all of an array that has the source's type and size.
  void fill(const AnyArray& result, const Expression& source);
  /// Writes each value at its offset in the array, unless that is negative. No offset may repeat.
  void scatter(const AnyArray& target, const Expression& offsets, const Expression& values);
  /// A vector of the values where a mask of their shape is true.
  AnyArray compact(const Expression& values, const Expression& mask);
  /// A new array, for the caller.
  AnyArray copy_of(const Expression& x);
  /// An array to be read: x's own if that is dense, else a temporary.
  AnyArray dense(const Expression& x);
  /// Of an expression with one element. It waits for the device.
  template <class T>
  T value_of(const Expression& x) {
    const Array<T> value = reply<T>(1);
    fill(value, astype(x, dtype_of<T>));
    call_.wait();
    return value.read()[0];
  }

  /// The program of one or two expressions of one shape, in row-major order.
  Program program_of(std::initializer_list<const Expression*> results);
  const AnyArray& array_of(const Source& source);
  /// Throws InputError if an index is out of range.
  void require(const std::shared_ptr<const IndexCheck>& check);

 private:
  void run(const Stage& stage, const AnyArray& result);

  Call& call_;
  std::list<std::pair<std::shared_ptr<const Stage>, AnyArray>> results_;
  std::vector<std::shared_ptr<const IndexCheck>> passed_;
};

/// Calls `work` as one call of the routine. It starts again if a variant turns out not to suit the device.
void with_evaluation(const Device& device, const CallOptions& options,
                     const std::function<void(Evaluation&)>& work);

/// Whether it is all of an array or of a stage's result, in row-major order.
bool is_whole_source(const Expression& x);
bool reads(const Expression& x, const AnyArray& array);
/// Throws InputError unless it is a view of an array, with no element in it twice.
void require_writable(const Expression& target);
/// `source` in the target's type. Throws InputError if that could lose anything, or it does not broadcast.
Expression converted_for(const Expression& source, DType type, const Shape& shape);

}  // namespace polykern::arrays
