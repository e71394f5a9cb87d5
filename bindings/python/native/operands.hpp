#pragma once

#include <atomic>
#include <polykern/interop.hpp>

#include "array.hpp"
#include "threads.hpp"

namespace polykern::python {

/// How many imports and exports are alive. Mostly none is, and a small call need not look through its
/// operands.
inline std::atomic<std::size_t> live_exchanges{0};

/// Runs work without the GIL, in step with any other library that shares the memory of these operands.
template <class Work>
void with_shared_memory(std::span<const Expression> operands, const Work& work) {
  const auto synchronize = [&] {
    if (live_exchanges == 0) return;
    for (const Expression& operand : operands) operand.for_each_array(synchronize_shared);
  };
  const WithoutGil released;
  synchronize();
  work();
  synchronize();
}

/// Whether any of their arrays overlap, if not in the elements that they use.
bool may_share_memory(const Expression& first, const Expression& second);
/// The view as a dense array, if it is one whose first byte has this alignment.
std::optional<AnyArray> dense_array_of(const Expression& view, std::size_t alignment = 1);
/// For writing only some elements of another library's memory; see ArrayState::has_foreign_gaps.
const Device& host_device();
std::size_t alignment_for(std::span<const Device> devices);
/// A view as a dense array that every member's kernels can take: itself, or else a copy.
AnyArray dense_for(const Team& team, const Expression& view);

/// The operands of one call from Python, and the device that it runs on.
class Operands {
 public:
  /// On the device of its arrays, which must agree, or else the default one.
  Operands() { expressions_.reserve(4); }
  enum class Arrays { must_be_there, may_be_anywhere };
  explicit Operands(const DeviceObject& device, Arrays arrays = Arrays::must_be_there);
  explicit Operands(nb::handle device, Arrays arrays = Arrays::must_be_there)
      : Operands(DeviceObject(device), arrays) {}

  /// An Array, a number, or anything else that `asarray` takes. The second throws TypeError for the rest.
  std::optional<Expression> try_read(nb::handle object);
  Expression read(nb::handle object);
  std::vector<Expression> read_each(nb::handle objects);
  std::optional<Expression> read_optional(nb::handle object);
  /// An Array that the call needs in memory, to read or to write.
  Expression stored(const ArrayState& array, Access access = Access::in);
  /// Keeps an Array that was made for this call until its end, so that the Array frees its memory.
  nb::handle keep(nb::object converted) { return converted_.emplace_back(std::move(converted)); }
  const std::vector<Expression>& all() const { return expressions_; }
  const Chain& chain() const { return chain_; }

  const DeviceObject& device();
  /// Calls `work(device)` without the GIL.
  template <class Work>
  void run(const Work& work) {
    const Device& on = *device();
    if (chain_.length != 0) note_kernel_ended();
    with_shared_memory(expressions_, [&] { work(on); });
  }
  /// The same, for work that returns an AnyArray, or a vector of them.
  template <class Work>
  nb::object result_of(const Work& work) {
    std::optional<decltype(work(*device()))> result;
    run([&](const Device& on) { result = work(on); });
    return to_python(*result);
  }

  nb::object evaluated(const Expression& result, const CallOptions& options = {});
  /// As `evaluated`, but within `fuse` it is deferred.
  nb::object fusible(const Expression& result);

 private:
  void note_device_of(const ArrayState& array);
  nb::object to_python(const AnyArray& array);
  nb::object to_python(const std::vector<AnyArray>& arrays);

  std::vector<nb::object> converted_;
  std::vector<Expression> expressions_;
  Chain chain_;
  std::optional<DeviceObject> device_;
  Arrays arrays_ = Arrays::must_be_there;
  bool has_huge_integer_ = false;
  bool has_integer_array_ = false;
};

}  // namespace polykern::python
