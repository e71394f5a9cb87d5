#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <polykern/argument.hpp>
#include <string>
#include <utility>
#include <vector>

namespace polykern {
namespace core {
class DeviceState;
class KernelState;
class ProgramState;
class Signal;
}  // namespace core

/// Sizes along up to three axes, fastest first, as in OpenCL. An axis that is not given has size 1.
class Extents {
 public:
  Extents() = default;
  Extents(std::size_t x) : sizes_{x, 1, 1}, rank_(1) {}
  Extents(std::size_t x, std::size_t y) : sizes_{x, y, 1}, rank_(2) {}
  Extents(std::size_t x, std::size_t y, std::size_t z) : sizes_{x, y, z}, rank_(3) {}

  unsigned rank() const { return rank_; }
  std::size_t operator[](std::size_t axis) const { return sizes_[axis]; }
  const std::size_t* data() const { return sizes_.data(); }
  bool operator==(const Extents& other) const = default;

 private:
  std::array<std::size_t, 3> sizes_{1, 1, 1};
  unsigned rank_ = 0;
};

struct Range {
  Extents global;                ///< The global size, in work-items. It is never padded.
  Extents local{};               ///< The work-group size, which must divide `global`. Chosen if omitted.
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory, for a CUDA kernel's `extern __shared__`.
  bool timed = false;            ///< Enables Event::seconds, which adds a microsecond or two to a launch.
  Extents offset{0, 0, 0};       ///< The first work-item's global id, for OpenCL C.
};

/// A point in a device's queue.
class POLYKERN_API Event {
 public:
  /// An event that has already happened.
  Event() = default;

  void wait() const;
  /// Whether `wait` would return at once. After an untimed launch, it may take a second call to say so.
  bool done() const;
  /// Waits, and returns the time the launch took on the device. The launch must have been `timed`.
  double seconds() const;
  /// Waits, and returns when a `timed` launch started or a mark was reached, by the host's clock.
  std::chrono::steady_clock::time_point start_time() const;

 private:
  friend struct core::Internals;
  std::shared_ptr<core::DeviceState> device_;
  std::uint64_t ticket_ = 0;
  std::shared_ptr<core::Signal> signal_;
};

/// What the driver reports about a built kernel; 0 where it does not.
struct KernelInfo {
  std::string name;
  std::size_t max_group_size = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t private_memory_bytes = 0;
  unsigned registers = 0;
  std::size_t spilled_bytes = 0;  ///< What each work-item stores to memory for want of registers.
};

/// A kernel as its source declares it.
struct KernelDeclaration {
  struct Parameter {
    /// No launch can supply one that is `unsupported`, such as a pipe.
    enum class Kind : std::uint8_t {
      global_buffer,
      constant_buffer,
      local,
      value,
      image,
      sampler,
      unsupported
    };

    std::string name;
    std::string type;  ///< As written, after macros: "__global const real*".
    Kind kind = Kind::value;
    Access access = Access::in;  ///< What an image is declared for, or what the code may do to a buffer.
    std::size_t bytes = 0;       ///< Of the value, or of what the pointer points to; 0 if it is not known.
    ImageFormat image{};  ///< The axes, the kind, a depth image's order, and whether it is read as floats.
    bool points_to_const = false;   ///< Even through a typedef, or by being `constant`.
    DType element = DType::opaque;  ///< Of the value, or of what the pointer points to: f32 for a float4.
    std::size_t lanes = 1;
  };

  std::vector<Parameter> parameters;
  Extents required_group{};               ///< It has no axes unless the source fixes it.
  std::vector<std::string> attributes{};  ///< Such as "vec_type_hint(float4)".
};

class POLYKERN_API Kernel {
 public:
  const KernelInfo& info() const;
  /// Throws UnsupportedError if only the device's compiler could read the source.
  KernelDeclaration declaration() const;

  /// Moves what the kernel reads to its device, queues it and returns. The arrays stay alive until it ends.
  Event launch(const Range& range, std::span<const Argument> arguments) const;

  template <class... Arguments>
    requires((std::constructible_from<Argument, Arguments> &&
              !std::convertible_to<Arguments, std::span<const Argument>>) &&
             ...)
  Event launch(const Range& range, Arguments&&... arguments) const {
    const std::array<Argument, sizeof...(Arguments)> list{Argument(std::forward<Arguments>(arguments))...};
    return launch(range, std::span<const Argument>(list));
  }

 private:
  friend struct core::Internals;
  explicit Kernel(std::shared_ptr<core::KernelState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::KernelState> state_;
};

enum class Language { opencl, cuda };

/// Of a program made of these files: CUDA if a name ends in .cu, in any letter case.
POLYKERN_API Language language_of(const std::vector<std::filesystem::path>& files);

/// What `openmp` and `serial` build a program for. Other devices ignore it.
enum class Instrumentation {
  none,
  debugger,   ///< No optimization, and the lines and variables of the source.
  sanitizers  ///< A bad access ends the process with a report. It must have started with AddressSanitizer.
};

struct BuildOptions {
  std::vector<std::pair<std::string, std::string>> defines{};
  std::vector<std::filesystem::path> include_folders{};
  std::string opencl_options{};  ///< Handed to an OpenCL compiler as they are, and followed elsewhere.
  std::string cuda_options{};    ///< Handed to NVRTC, split at spaces.
  Language language = Language::opencl;
  std::vector<std::string> instantiations{};  ///< Kernel templates to make, such as "blur<float>".
  Instrumentation instrumentation = Instrumentation::none;
};

class POLYKERN_API Program {
 public:
  /// Throws InputError, with the names that exist, if there is no such kernel, and UnsupportedError if it
  /// needs what the device lacks.
  Kernel kernel(std::string_view name) const;
  std::vector<std::string> kernel_names() const;
  /// Of the program-scope variables that its kernels use; 0 unless it was translated.
  std::size_t global_variable_bytes() const;

 private:
  friend struct core::Internals;
  explicit Program(std::shared_ptr<core::ProgramState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::ProgramState> state_;
};

}  // namespace polykern
