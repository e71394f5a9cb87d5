#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <polykern/runtime.hpp>
#include <span>
#include <string>
#include <vector>

#include "runtime/source/preprocess.hpp"

// The interface that a back end implements. Residency, pooling, caching and checks are built on it, once.
namespace polykern::core {

/// Host memory that the device's copy engines reach directly.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;
  virtual std::byte* data() const = 0;
};

/// An allocation on a device.
class Memory {
 public:
  virtual ~Memory() = default;
  /// The cl_mem, or the CUDA device pointer.
  virtual void* native() const = 0;

  std::unique_ptr<PinnedMemory> on_host;  ///< The same bytes, if it is from Driver::allocate_on_host.
};

/// The completion of one queued command: a cl_event, or CUDA events.
class Signal {
 public:
  virtual ~Signal() = default;
  /// Throws if the command failed.
  virtual void wait() = 0;
  virtual bool done() = 0;
  /// Device time from the start of this command to the end of `last`, both complete. Empty where the driver's
  /// timestamps are invalid.
  virtual std::optional<double> seconds_until(const Signal& last) const = 0;
  /// When it started, on the host's clock, once it is complete.
  virtual double started_at() const { return queued_at; }

  double queued_at = 0;   ///< On the host's clock, against which the device's is checked.
  bool marks_end = true;  ///< False if it only records when the command starts.
};

enum class Timing {
  none,
  start,   ///< This launch opens a timed interval, which `Driver::mark` closes.
  inside,  ///< It lies within one. A signal is returned only if it is cheap, or needed to learn of a failure.
  whole,   ///< It is timed alone.
};

/// One kernel of a program, built again for a launch that its first build does not serve.
struct Specialization {
  std::string kernel{};
  std::vector<std::uint32_t> formats{};  ///< Of its images and samplers, unless they are the usual ones.
  bool is_conservative = false;          ///< Its arrays may overlap, and its ids may need 64 bits.

  auto operator<=>(const Specialization& other) const = default;
};

/// A kernel in a module.
class Entry {
 public:
  virtual ~Entry() = default;
  /// What it must be built again for, without its name. Usually nothing.
  virtual Specialization specialization_for(const Range&, std::span<const Argument>) const { return {}; }
  /// For a driver that does not choose: the range's work-group size, or one that divides the range.
  Extents group_for(const Range& range) const;

  KernelInfo info;
  /// Its static local memory, which counts against the device's limit. 0 if the compiler has already checked
  /// it against the hardware's higher limit.
  std::size_t declared_local_bytes = 0;
  bool knows_local_bytes = true;  ///< If not, it is estimated from the source.
  bool takes_offset = true;
  std::optional<std::size_t> parameter_count;
  std::vector<std::string> parameter_types;  ///< Such as "float4*", where the driver reports them.
  Extents required_group;
};

class Module {
 public:
  virtual ~Module() = default;
  virtual std::vector<std::string> kernel_names() const = 0;
  /// Null if there is no such kernel. Throws UnsupportedError if the kernel needs what the device lacks.
  virtual std::unique_ptr<Entry> entry(const std::string& name) const = 0;
  /// What `Driver::load` takes; empty if there is nothing worth keeping.
  virtual std::string binary() const = 0;
  virtual std::size_t global_variable_bytes() const { return 0; }
  /// What the compiler said, if it was compiled rather than loaded.
  virtual std::string warnings() const { return {}; }
};

struct BuildRequest {
  std::string name;  ///< For messages.
  std::string text;  ///< With its includes expanded.
  BuildOptions options;
  bool exact_arithmetic = false;  ///< No contraction; correct division and roots where the device has them.
  bool architecture_specific = false;  ///< Uses instructions that only this architecture has (sm_90a).
  bool describes_parameters = false;   ///< Asks for Entry::parameter_types.
  Specialization specialization{};
  std::vector<ProgramUnit> linked_units{};  ///< The rest of its program, for a device that translates.
};

/// The first work-item's global id along an axis.
inline std::size_t offset_along(const Range& range, unsigned axis) {
  return axis < range.offset.rank() ? range.offset[axis] : 0;
}

/// An argument, and for an array its memory on the device (null if the array is empty).
struct BoundArgument {
  const Argument* argument;
  Memory* memory;
};

/// A device whose pointers and streams mean the same to every library in the process.
class AddressSpace {
 public:
  virtual std::unique_ptr<Memory> memory_at(std::byte* address) = 0;
  /// Makes the compute queue and a stream wait for each other. Null is the default stream.
  virtual void join(void* stream) = 0;
  /// Waits for every library's streams.
  virtual void finish_all() = 0;

 protected:
  ~AddressSpace() = default;
};

/// One open device: an in-order compute queue, and upload and download queues. Every call is thread-safe.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  /// A zero-copy buffer over host memory; null if the device or the alignment does not allow one.
  virtual std::unique_ptr<Memory> adopt(std::byte* host, std::size_t bytes, bool writable) = 0;
  /// Part of an allocation, which must outlive it. The offset is a multiple of the device's alignment.
  virtual std::unique_ptr<Memory> slice(Memory& whole, std::size_t offset, std::size_t bytes) = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
  /// Pinned memory that kernels write across the bus; null if the driver has none.
  virtual std::unique_ptr<Memory> allocate_on_host(std::size_t /*bytes*/) { return nullptr; }

  // On the copy queues, which do not wait for the compute queue.
  virtual std::shared_ptr<Signal> upload(Memory& to, std::size_t offset, const std::byte* from,
                                         std::size_t bytes) = 0;
  virtual std::shared_ptr<Signal> download(std::byte* to, Memory& from, std::size_t offset,
                                           std::size_t bytes) = 0;

  /// Identifies the device, driver and compiler, for the program cache's key.
  virtual std::string compiler_identity() = 0;
  /// Whether its binaries are libraries that this process loads, which only the user may have written.
  virtual bool loads_libraries() const { return false; }
  /// The predefined macros, if polykern preprocesses this source itself to translate it; else nothing.
  virtual std::optional<source::Defines> translation_macros(const BuildOptions& /*options*/) const {
    return {};
  }
  /// For `build --emit`: the source that the compiler is given, if it is not the request's own text.
  virtual std::optional<std::string> translation(const BuildRequest& /*request*/) const { return {}; }
  /// Reads a unit as the translator would, and returns the warnings. Nothing if this device does not
  /// translate.
  virtual std::optional<std::string> check_unit(const BuildRequest& /*request*/) const { return {}; }
  virtual std::unique_ptr<Module> compile(const BuildRequest& request) = 0;
  virtual std::unique_ptr<Module> load(const BuildRequest& request, std::string_view binary) = 0;

  // On the compute queue.
  virtual void fill(Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) = 0;
  virtual void copy(Memory& to, std::size_t to_offset, Memory& from, std::size_t from_offset,
                    std::size_t bytes) = 0;
  virtual std::shared_ptr<Signal> launch(Entry& entry, const Range& range,
                                         std::span<const BoundArgument> arguments, Timing timing) = 0;
  /// A signal for everything queued so far.
  virtual std::shared_ptr<Signal> mark() = 0;
  virtual void finish() = 0;
  /// Lets other code queue work: `use` gets the cl_command_queue, or the CUstream with its context current.
  virtual void with_native_queue(const std::function<void(void*)>& use) = 0;
  /// For memory that other libraries address too; null if the driver has no addresses.
  virtual AddressSpace* address_space() { return nullptr; }
  /// The baseline for launch overhead: launches one work-item of a kernel with one buffer argument `count`
  /// times through the vendor's API alone, and waits.
  virtual void launch_bare(Entry& entry, Memory& argument, std::size_t count) = 0;
};

/// What a back end found. A device is opened only when it is first used.
struct Discovery {
  struct Found {
    DeviceInfo info;
    std::function<std::unique_ptr<Driver>()> open;
  };
  std::vector<Found> devices;
  std::vector<Problem> problems;
  std::string why_none;  ///< The reason to report when this back end is selected and has no devices.
};

}  // namespace polykern::core
