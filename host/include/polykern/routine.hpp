#pragma once

#include <polykern/call.hpp>
#include <polykern/device.hpp>
#include <polykern/variant.hpp>

namespace polykern {

/// The units before and after its own that a piece also reads, as a stencil does.
struct Halo {
  /// At the array's ends a halo is cut short, or wraps round to the other end.
  enum class Edges { clip, wrap };

  Halo(std::size_t each_side = 0, Edges at_ends = Edges::clip) : Halo(each_side, each_side, at_ends) {}
  Halo(std::size_t units_before, std::size_t units_after, Edges at_ends = Edges::clip)
      : before(units_before), after(units_after), wraps(at_ends == Edges::wrap) {}
  std::size_t size() const { return before + after; }

  std::size_t before;
  std::size_t after;
  bool wraps;
};

/// An array of a job, with `per_unit` elements for each unit. With 0, as in `in(a)`, every piece gets all of
/// it.
struct Operand {
  Operand(AnyArray whole, Access use, std::size_t elements_per_unit = 0, Halo extra = {})
      : array(std::move(whole)), access(use), per_unit(elements_per_unit), halo(extra) {}
  Operand(const Argument& whole) : Operand(whole.array(), whole.access()) {}

  AnyArray array;
  Access access;
  std::size_t per_unit;
  Halo halo;
};

inline Operand in(AnyArray array, std::size_t per_unit, Halo halo = {}) {
  return {std::move(array), Access::in, per_unit, halo};
}
inline Operand out(AnyArray array, std::size_t per_unit) { return {std::move(array), Access::out, per_unit}; }
inline Operand inout(AnyArray array, std::size_t per_unit) {
  return {std::move(array), Access::inout, per_unit};
}

/// One call of a routine: which variants apply, and how the work divides.
struct Job {
  /// If given, kernels get it as the macro T. It is a trait, and by default that is the first operand's type.
  std::optional<DType> type{};
  std::vector<std::string> traits{};  ///< What else tuning may depend on, such as "mandelbrot".
  /// A rough total, which sizes steps and first pieces. If it is 0, no member of a team is left out as too
  /// slow.
  double operations = 0;
  std::size_t units =
      1;  ///< Parts that can be computed independently, such as rows. 1 if it does not divide.
  std::size_t grain = 1;  ///< Every piece but the last is a multiple of this many units.
  std::vector<Operand> operands{};
  std::size_t scratch_bytes = 0;           ///< Device memory that any piece needs beyond its operands,
  std::size_t scratch_bytes_per_unit = 0;  ///< and for each of its units.
  bool streams = true;                     ///< If false, a job that does not fit a device is refused.
  bool ragged = false;                     ///< Lets an operand's last unit be short.
};

/// Units [begin, end) of a job. A job done in one piece gets its own arrays, wherever they are resident,
/// unless a halo wraps. Otherwise each divided operand is a flat array of just those units and their halo.
struct Piece {
  const Job& job;
  std::size_t begin;
  std::size_t end;
  std::vector<AnyArray> arrays{};  ///< One for each operand.

  std::size_t size() const { return end - begin; }
  const AnyArray& operator[](std::size_t operand) const { return arrays.at(operand); }
  /// The halo that an operand got: its array starts `before` units ahead of `begin`.
  Halo halo(std::size_t operand) const {
    const Halo& asked = job.operands.at(operand).halo;
    return asked.wraps ? asked : Halo(std::min(asked.before, begin), std::min(asked.after, job.units - end));
  }
};

/// A variant, with a value for each of its parameters.
struct Configuration {
  std::string variant;
  Parameters parameters{};

  bool operator==(const Configuration& other) const = default;
};
/// "gpu TILE=16 WIDTH=4".
POLYKERN_API std::string to_text(const Configuration& configuration);

using Defines = decltype(BuildOptions::defines);

/// Source that a routine generates, to go before a kernel's file. `text` is called only when `key`, which may
/// be any bytes that determine the text, is new to the device.
struct Prologue {
  std::string_view key{};
  std::function<std::string()> text{};
};

/// One variant at work on one piece on one device: it builds, launches and times.
///
/// Get every kernel before the first launch. Until then, an UnsupportedError falls back to the next variant.
class POLYKERN_API Call {
 public:
  struct State;
  explicit Call(State& state) : state_(state) {}

  const Device& device() const;
  const DeviceInfo& info() const { return device().info(); }
  const std::string& variant() const;
  const Parameters& parameters() const;
  std::size_t parameter(const std::string& name) const;
  /// This piece's part of the job's operations.
  double operations() const;

  /// A kernel of FILE.cl, or on CUDA of FILE.cu if that exists. The variant's parameters are macros in it,
  /// and `defines` may add to them or replace them. Each program is built once for a device.
  Kernel kernel(std::string_view file, const std::string& name, const Defines& defines = {},
                const Prologue& prologue = {});
  /// The largest power of two up to `wanted` that the kernel allows as a one-dimensional work-group size.
  std::size_t group_size(const Kernel& kernel, std::size_t wanted) const;
  /// Throws UnsupportedError, naming the limit, unless the device can run such a work-group. Ask before
  /// building.
  void require_group(const Extents& group, std::size_t local_bytes = 0) const;
  /// The same for a built kernel, which may allow fewer work-items than its device.
  void require_group(const Kernel& kernel, std::size_t items) const;

  /// As Kernel::launch, except that a second `out` of one array in a call keeps what the first wrote.
  template <class... Arguments>
  void launch(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
    std::array<Argument, sizeof...(Arguments)> list{Argument(std::forward<Arguments>(arguments))...};
    launch_list(kernel, range, list);
  }
  void launch_list(const Kernel& kernel, const Range& range, std::span<Argument> arguments);
  /// Call it before reading a result midway, so that the download is not counted as kernel time.
  void wait();
  /// Runs and times host code for `openmp` or `serial`, with the device's number of OpenMP threads.
  void on_host(const std::function<void()>& work);

  /// Calls another routine on this device as part of this one. `work` must pass the options on to it, and
  /// its times and notes then join this call's.
  void run_nested(const std::function<void(const CallOptions&)>& work);

  /// Calls `step(begin, end)` over [0, count) in multiples of `grain`, each about 100 ms of work and at most
  /// one queued ahead, so that no watchdog fires, progress is reported and a stop request is seen. Short work
  /// is one step. `share` is the loop's fraction of this piece's operations.
  void in_steps(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t)>& step, double share = 1);
  void check_stop() const;
  /// Adds a line to the report's notes, once.
  void note(std::string text);

 private:
  State& state_;
};

/// Where a routine's kernels, their includes, and any variants.json and tuned.json are looked for, in order.
struct Files {
  std::vector<std::filesystem::path> folders{};
  /// If given, the folders are in this table, not on disk. Such kernels are built with contraction off, and
  /// their arguments are not checked.
  std::span<const EmbeddedFile> embedded{};
};

inline Files folder(const std::filesystem::path& path) { return {{std::filesystem::absolute(path)}}; }

struct RoutineOptions {
  std::string name;  ///< For messages, and the key of its tuning entries.
  Files files{};
  std::vector<Variant> variants{};  ///< By default those in variants.json, else just "plain".
  /// Lets a kernel that does not build fall back to another variant or team member, with a note.
  bool tolerates_build_errors = false;
  /// Is asked before a configuration's first piece on a device, for each type and set of traits, until it
  /// has returned once. An UnsupportedError falls back to the next variant. Threads may call it together.
  std::function<void(Call&, const Job&, const CallOptions&)> admit{};
};

/// A computation with tunable variants that can be streamed or shared by a team; see docs/guides/routines.md.
/// Make it once: copies share its built programs, and threads may share it.
class POLYKERN_API Routine {
 public:
  struct State;
  /// Computes one piece on one device. It may be called from several threads at a time.
  using Body = std::function<void(Call&, const Piece&)>;

  explicit Routine(RoutineOptions options);
  const std::string& name() const;

  /// Runs a job: in one piece where one device can hold it, else streamed or shared. Errors name the routine,
  /// and any other exception from `body` is nested in an Error.
  void run(const Team& team, const Job& job, const CallOptions& options, const Body& body) const;
  /// Those of the team that `run` would use.
  std::vector<Device> members(const Team& team, const Job& job, const CallOptions& options) const;

  /// Every variant, whatever it needs.
  const std::vector<Variant>& variants() const;
  /// Those that the device can run for a job with these traits.
  std::vector<Variant> variants(const DeviceInfo& device, const std::vector<std::string>& traits) const;
  /// What `run` tries, best first: the user's tuning, tuned.json, and then "plain", or without one the
  /// variants in their order. A forced variant is the only one.
  std::vector<Configuration> configurations(const Device& device, const std::vector<std::string>& traits,
                                            const CallOptions& options) const;
  /// Each variant's defaults, and its entries in tuned.json for any device: starting points for a search.
  std::vector<Configuration> shipped_configurations(const std::vector<Variant>& variants) const;

 private:
  std::shared_ptr<State> state_;
};

/// The job's traits, and the name of its type.
POLYKERN_API std::vector<std::string> traits_of(const Job& job);
/// Whether the device can hold the job's operands and scratch memory at once.
POLYKERN_API bool fits(const Device& device, const Job& job);
/// Throws InputError, as `run` does, if a live HostView conflicts with an operand.
POLYKERN_API void require_access(const std::vector<Operand>& operands);
/// Adds a later call's times and notes to `total`, for work that is made of several jobs.
POLYKERN_API void accumulate(Report& total, const Report& part);

/// A temporary array, taken from the memory pool of the device that uses it.
POLYKERN_API AnyArray scratch(DType type, Shape shape);
/// An array's host memory, to be written in full: its old contents are not downloaded.
POLYKERN_API HostView<std::byte> overwrite_bytes(const AnyArray& array);
template <class T>
HostView<T> overwrite(const AnyArray& array) {
  return overwrite_bytes(array).as<T>();
}
/// Whether two handles are to one array, whatever their shapes.
POLYKERN_API bool same_array(const AnyArray& first, const AnyArray& second);
/// Whether two arrays share any memory.
POLYKERN_API bool overlap(const AnyArray& first, const AnyArray& second);

/// 90 for sm_90; 0 for another vendor's device. Kernels get it as NVIDIA_SM.
POLYKERN_API int nvidia_architecture(const DeviceInfo& device);
/// The vector width for kernels written for a CPU: 16, 32 or 64. On a CPU they get it as VECTOR_BYTES.
POLYKERN_API std::size_t cpu_vector_bytes(const DeviceInfo& device);

}  // namespace polykern
