#include "host/arrays/device/launcher.hpp"

#include <bit>
#include <numeric>

#include "host/arrays/function.hpp"
#include "host/routine/memo.hpp"
#include "host/workloads/builtin.hpp"
#include "host/workloads/gpu_limits.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/int128.hpp"

namespace polykern::arrays {
namespace {

// What a kernel multiplies by to divide by `extent`. Each launch needs it, so the compiler's quicker type
// comes first.
std::uint64_t reciprocal_of(std::uint64_t extent, std::uint64_t shift) {
#ifdef __SIZEOF_INT128__
  return static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift)) / extent + 1);
#else
  return (core::Int128(std::uint64_t{1} << 63) * (std::uint64_t{1} << shift) / extent + 1).low();
#endif
}

using namespace std::string_view_literals;

constexpr std::size_t kPackBytes = 16;
// Of the 1 KiB of arguments that OpenCL promises, what a kernel's own leave.
constexpr std::size_t kOperandBytes = 896;
// The least local memory that OpenCL promises.
constexpr std::size_t kLocalBytes = 32 * core::kKiB;

// The size of Numbers in kernels_cl/arrays/expression.h, where no array may be empty.
std::size_t number_words(const Program& program) {
  return 2 + 3 * program.rank + std::max<std::size_t>(program.walks.size(), 1) * (1 + program.rank) +
         std::max<std::size_t>(program.scalars.size(), 1);
}

bool is_long(const Program& program, bool walks_spans) {
  constexpr std::size_t kMostSteps = 40;
  // One that loops, branches or calls counts as many.
  const auto is_costly = [&](const Step& step) {
    if (walks_spans && step.type == DType::f16) return true;
    return step.kind == Kind::operation ? kOperations[step.item].is_costly
                                        : step.kind == Kind::function || step.kind == Kind::search_left ||
                                              step.kind == Kind::search_right;
  };
  return program.steps.size() - std::ranges::count(program.steps, Kind::scalar, &Step::kind) +
             kMostSteps / 2 * std::ranges::count_if(program.steps, is_costly) >
         kMostSteps;
}

void choose_for_groups(Shaping& shaping, const Call& call, const Program& program, const Form& form) {
  std::size_t widest = form.folding == nullptr || form.scans ? size_of(form.output) : 1;
  for (const Walk& walk : program.walks) {
    if (walk.array != Walk::kNoArray) widest = std::max(widest, size_of(walk.type));
  }
  const bool is_long = shaping.is_long;
  const bool is_very_long = program.steps.size() > 100;
  shaping.lanes =
      std::min<std::size_t>(kPackBytes / widest, is_very_long                        ? 1
                                                 : is_long || program.arrays.empty() ? 4
                                                                                     : kPackBytes);
  if (form.scans) {
    const std::size_t total = total_bytes(program, *form.folding);
    shaping.item_terms = is_long ? 3 : 60 / total | 1;
    shaping.item_packs =
        is_long || !shaping.uses_warps
            ? 2
            : std::max<std::size_t>(call.parameter("SCAN_BYTES") / (total * shaping.lanes), 1);
  } else if (form.folding != nullptr) {
    shaping.unroll = is_long ? 1 : 4;
  }
  if (!form.writes_view || program.rank == 1) return;
  // A transposed input wants a tile that is long both ways. Otherwise only the rows' ragged ends cost.
  const bool transposes = has_transposed_input(program);
  shaping.tile_columns = transposes ? 32 : std::min(call.parameter("TILE_WIDTH"), shaping.group);
  shaping.item_rows = is_very_long            ? 1
                      : is_long || widest > 8 ? 2
                      : transposes            ? 8
                                              : std::max<std::size_t>(call.parameter("TILE_ROWS"), 1);
  const std::size_t tile = shaping.group * shaping.item_rows + shaping.tile_columns;
  std::size_t staged_bytes = 0;
  for (std::size_t index = 0; index < program.walks.size(); ++index) {
    const Walk& walk = program.walks[index];
    if (program.is_transposed(walk) && (staged_bytes += tile * size_of(walk.type)) < kLocalBytes - core::kKiB)
      shaping.strides[index] = Stride::transposed;
  }
}

Shaping shaping_of(const Call& call, const Program& program, const Form& form, std::size_t group) {
  Shaping shaping{
      .group = group,
      .uses_warps = call.variant() == "warp"sv,
      .has_numbers_in_memory = 8 * (program.arrays.size() + number_words(program)) > kOperandBytes,
      .is_long = is_long(program, group == 0)};
  shaping.strides.reserve(program.walks.size());
  for (const Walk& walk : program.walks) {
    const std::int64_t stride = walk.layout.strides[0];
    shaping.strides.push_back(stride == 0   ? Stride::broadcast
                              : stride == 1 ? Stride::contiguous
                                            : Stride::strided);
  }
  if (shaping.group != 0) {
    choose_for_groups(shaping, call, program, form);
  } else {
    const bool is_plain = call.variant() == "plain"sv;
    shaping.lanes = is_plain ? 1 : 16;
    shaping.band = is_plain ? 1 : form.scans ? 1024 : 8192;
  }
  return shaping;
}

bool has_aligned_packs(const Program& program, const Form& form, const Shaping& shaping) {
  std::uint64_t multiples = program.rank == 1 ? 0 : program.extents[0];
  for (std::size_t index = 0; index < program.walks.size(); ++index) {
    const Walk& walk = program.walks[index];
    const bool is_in_memory =
        walk.array != Walk::kNoArray || (form.writes_view && index + 1 == program.walks.size());
    if (!is_in_memory || shaping.strides[index] != Stride::contiguous) continue;
    multiples |= walk.layout.offset;
    for (std::size_t axis = 1; axis < program.rank; ++axis) multiples |= walk.layout.strides[axis];
  }
  return multiples % shaping.lanes == 0;
}

void require_types(const Call& call, const Program& program) {
  if (call.info().f64) return;
  for (const Step& step : program.steps) {
    if (core::part_of(step.type) != DType::f64) continue;
    throw UnsupportedError(fmt::format(
        "{} has no f64 (cl_khr_fp64), and this expression has a part in {}: use f32, or another device",
        core::state_of(call.device()).label(), name_of(step.type)));
  }
}

}  // namespace

std::size_t total_bytes(const Program& program, const Folding& folding) {
  const std::size_t value = size_of(register_type(program.result(0).type));
  return folding.finds_place() || program.result_count == 2 ? 2 * value : value;
}

Launcher::Launcher(Call& call, const Program& program, const Form& form, std::size_t group)
    : call_(call),
      program_(program),
      form_(form),
      shaping_(shaping_of(call, program, form, group)),
      is_aligned_(has_aligned_packs(program, form, shaping_)) {
  require_types(call, program);
  if (shaping_.group != 0) call.require_group(shaping_.group, kLocalBytes);
}

Kernel Launcher::kernel(const std::string& name) const {
  routines::MemoKey key;
  key << call_.variant() << program_.rank << program_.steps.size() << program_.walks.size()
      << program_.result_count
      << (std::uint64_t{program_.results[0]} << 32 | std::uint64_t{program_.results[1]} << 16 |
          static_cast<std::uint64_t>(form_.output) << 1 | (form_.scans ? 1 : 0))
      << (form_.folding == nullptr
              ? 0
              : 2 * static_cast<std::uint64_t>(form_.folding->fold) + (form_.folding->divisor ? 2 : 1));
  static_assert(std::has_unique_object_representations_v<Step>);
  key.append({reinterpret_cast<const char*>(program_.steps.data()), program_.steps.size() * sizeof(Step)});
  for (std::size_t index = 0; index < program_.walks.size(); ++index)
    key << (std::uint64_t{program_.walks[index].array} << 8 |
            static_cast<std::uint64_t>(shaping_.strides[index]));
  for (const auto& function : program_.functions) key << function->digest;
  const Kernel kernel = call_.kernel(form_.file, name, with_register_defines(call_.info()),
                                     {key.view(), [this] { return source_of(program_, form_, shaping_); }});
  if (shaping_.group != 0) call_.require_group(kernel, shaping_.group);
  return kernel;
}

void Launcher::launch_with_operands(const Kernel& kernel, const Range& range,
                                    std::vector<Argument>& arguments) const {
  fmt::basic_memory_buffer<std::uint64_t, kOperandBytes / 8> numbers;
  numbers.push_back(program_.count);
  numbers.push_back(is_aligned_ ? 1 : 0);
  for (std::size_t axis = 0; axis < program_.rank; ++axis) {
    const std::uint64_t extent = program_.extents[axis];
    const std::uint64_t shift = std::bit_width(extent - 1);
    numbers.push_back(extent);
    numbers.push_back(axis + 1 == program_.rank ? 0 : reciprocal_of(extent, shift));
    numbers.push_back(shift);
  }
  for (const Walk& walk : program_.walks) {
    numbers.push_back(walk.layout.offset);
    for (std::size_t axis = 0; axis < program_.rank; ++axis) numbers.push_back(walk.layout.strides[axis]);
  }
  for (std::size_t word = 0; program_.walks.empty() && word <= program_.rank; ++word) numbers.push_back(0);
  for (const std::uint64_t word : program_.scalars) numbers.push_back(word);
  if (program_.scalars.empty()) numbers.push_back(0);

  for (const AnyArray& array : program_.arrays) arguments.emplace_back(array, Access::in);
  const std::span<const std::uint64_t> words(numbers.data(), numbers.size());
  if (shaping_.has_numbers_in_memory) {
    arguments.push_back(in(Array<std::uint64_t>::copy_of(words)));
  } else {
    arguments.emplace_back(std::as_bytes(words), DType::opaque);
  }
  call_.launch_list(kernel, range, arguments);
}

AnyArray Launcher::totals_for(const Box& box) const {
  if (box.splits == 1) return null_pointer().array();
  return temporary(DType::u8, {box.outer * box.splits * box.inner * total_bytes(program_, *form_.folding)});
}

Argument Launcher::divisor() const {
  const double divisor = form_.folding->divisor.value_or(1);
  return core::part_of(program_.result(0).type) == DType::f64 ? Argument(divisor)
                                                              : Argument(static_cast<float>(divisor));
}

AnyArray compact_spans(Call& call, const Launcher& launcher, std::size_t spans, std::uint64_t span,
                       std::size_t group, const std::function<AnyArray(std::size_t)>& allocate) {
  const Kernel count_kept = launcher.kernel("count_kept");
  const Kernel compact = launcher.kernel("compact");
  const Range range{.global = spans * group, .local = group};
  const AnyArray counts = temporary(DType::u64, {spans});
  const Array<std::uint64_t> for_host = reply<std::uint64_t>(spans);
  launcher.launch(count_kept, range, out(counts), out(for_host), span);
  call.wait();
  const HostView<const std::uint64_t> kept = for_host.read();
  AnyArray result = allocate(std::accumulate(kept.begin(), kept.end(), std::uint64_t{0}));
  if (result.size() != 0) launcher.launch(compact, range, out(result), in(counts), span);
  return result;
}

}  // namespace polykern::arrays
