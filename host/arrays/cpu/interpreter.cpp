#include "host/arrays/cpu/interpreter.hpp"

#include <cstring>

#include "runtime/core/internals.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::arrays {
namespace {

using namespace std::string_view_literals;

template <class T>
auto key_of(T stored) {
  return static_cast<std::conditional_t<std::is_same_v<T, Half>, float, T>>(stored);
}

// As in a sort, NaNs come last.
template <class T>
void search(std::int64_t* places, const T* keys, std::size_t length, const std::byte* values,
            bool passes_equals, std::size_t count) {
  using Value = definition::Value<dtype_of<T>>;
  const auto comes_before = [](Value a, Value b) { return a < b || (b != b && a == a); };
  for (std::size_t i = 0; i < count; ++i) {
    const Value value = reinterpret_cast<const Value*>(values)[i];
    const auto goes_right = [&](T key) {
      return passes_equals ? !comes_before(value, key_of(key)) : comes_before(key_of(key), value);
    };
    places[i] = std::partition_point(keys, keys + length, goes_right) - keys;
  }
}

}  // namespace

void copy_rows(Rows<std::byte> to, Rows<const std::byte> from, std::size_t width, std::size_t height,
               std::size_t element_bytes) {
  // The inner loop is the one that stays in a cache line, or else the long one.
  const bool is_transposed = std::abs(from.across) > 1 && std::abs(from.down) == 1;
  if (height > 1 && (is_transposed || width < std::min<std::size_t>(height, 8))) {
    std::swap(to.across, to.down);
    std::swap(from.across, from.down);
    std::swap(width, height);
  }
  visit_width(element_bytes, [&]<class T>(T) {
    for (std::int64_t y = 0; y < static_cast<std::int64_t>(height); ++y) {
      T* const target = reinterpret_cast<T*>(to.data) + y * to.down;
      const T* const source = reinterpret_cast<const T*>(from.data) + y * from.down;
      if (to.across == 1 && from.across == 1) {
        std::memmove(target, source, width * sizeof(T));
      } else if (to.across == 1 && from.across == 0) {
        const T value = *source;
#pragma omp simd
        for (std::size_t x = 0; x < width; ++x) target[x] = value;
      } else {
        for (std::int64_t x = 0; x < static_cast<std::int64_t>(width); ++x)
          target[x * to.across] = source[x * from.across];
      }
    }
  });
}

HostProgram::HostProgram(const Call& call, const Program& lowered)
    : program(lowered),
      loops(best_loops()),
      is_plain(call.variant() == "plain"sv),
      places(lowered.steps.size()) {
  for (const AnyArray& array : program.arrays) {
    core::Internals::storage(array).require_access(Access::in);
    arrays.push_back(array.read_bytes());
  }
  leaders.resize(arrays.size());
  for (const Walk& walk : program.walks) {
    if (walk.array != Walk::kNoArray &&
        (leaders[walk.array] == nullptr || leaders[walk.array]->layout.offset < walk.layout.offset))
      leaders[walk.array] = &walk;
  }
  const std::vector<Step>& steps = program.steps;
  std::size_t widest = 0;
  std::vector<std::size_t> last_uses(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    widest = std::max(widest, size_of(register_type(steps[index].type)));
    for (const std::uint16_t operand : std::span(steps[index].operands).first(steps[index].operand_count))
      last_uses[operand] = index;
  }
  for (const std::uint16_t result : std::span(program.results).first(program.result_count))
    last_uses[result] = steps.size();
  block_bytes = round_up(std::min(kBlock, program.count) * widest, 64);

  std::vector<std::size_t> free_places;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    // A scalar's block is filled once, so nothing may use it before or after.
    if (free_places.empty() || steps[index].kind == Kind::scalar)
      free_places.push_back(std::exchange(total_bytes, total_bytes + block_bytes));
    places[index] = free_places.back();
    free_places.pop_back();
    for (const std::uint16_t operand : std::span(steps[index].operands).first(steps[index].operand_count)) {
      if (steps[operand].kind == Kind::scalar || last_uses[operand] != index) continue;
      last_uses[operand] = 0;
      free_places.push_back(places[operand]);
    }
  }
}

Interpreter::Interpreter(const HostProgram& host)
    : host_(host),
      blocks_(host.total_bytes + host.block_bytes),
      spare_(blocks_.data() + host.total_bytes),
      values_(host.program.steps.size()) {
  const Program& program = host.program;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    if (step.kind != Kind::scalar) continue;
    std::byte* const block = blocks_.data() + host.places[index];
    alignas(kWidestElement) std::array<std::byte, kWidestElement> value{};
    const std::size_t bytes = size_of(register_type(step.type));
    std::memcpy(value.data(), &program.scalars[step.item], bytes);
    copy_rows({block, 1, 0}, {value.data(), 0, 0}, std::min(kBlock, program.count), 1, bytes);
    values_[index] = block;
  }
}

void Interpreter::evaluate(std::size_t first, std::size_t count) {
  const Program& program = host_.program;
  count_ = count;
  patches_.clear();
  for (const std::size_t row = program.extents[0]; count != 0;) {
    Patch& patch = patches_.emplace_back(Patch{point_at(first), row, 1});
    if (patch.corner[0] != 0 || count <= row) {
      patch.width = std::min(count, row - patch.corner[0]);
    } else {
      patch.height = std::min(count / row, program.extents[1] - patch.corner[1]);
    }
    first += patch.width * patch.height;
    count -= patch.width * patch.height;
  }
  run_steps();
}

void Interpreter::evaluate_tile(std::size_t first, std::size_t width, std::size_t height) {
  count_ = width * height;
  patches_.assign(1, {point_at(first), width, height});
  run_steps();
}

PerAxis<std::size_t> Interpreter::point_at(std::size_t index) const {
  const Program& program = host_.program;
  PerAxis<std::size_t> point;
  for (std::size_t axis = 0; axis + 1 < program.rank; index /= program.extents[axis++])
    point[axis] = index % program.extents[axis];
  point[program.rank - 1] = index;
  return point;
}

std::int64_t Interpreter::offset_of(const Walk& walk, const PerAxis<std::size_t>& point) const {
  std::int64_t offset = walk.layout.offset;
  for (std::size_t axis = 0; axis < host_.program.rank; ++axis)
    offset += static_cast<std::int64_t>(point[axis]) * walk.layout.strides[axis];
  return offset;
}

// As the elements are stored. Contiguous ones are left where they are.
const std::byte* Interpreter::load(const Walk& walk, std::byte* to) {
  const auto bytes = static_cast<std::int64_t>(size_of(walk.type));
  const std::int64_t across = walk.layout.strides[0];
  const std::int64_t down = walk.layout.strides[1];
  std::byte* next = to;
  for (const Patch& patch : patches_) {
    const std::int64_t offset = offset_of(walk, patch.corner);
    const auto width = static_cast<std::int64_t>(patch.width);
    if (walk.array == Walk::kNoArray) {
      for (std::int64_t y = 0; y < static_cast<std::int64_t>(patch.height); ++y) {
#pragma omp simd
        for (std::int64_t x = 0; x < width; ++x)
          reinterpret_cast<std::int64_t*>(next)[y * width + x] = offset + y * down + x * across;
      }
    } else {
      const std::byte* const from = host_.arrays[walk.array].data() + offset * bytes;
      if (patches_.size() == 1 && across == 1 && (patch.height == 1 || down == width)) {
        if (host_.leaders[walk.array] != &walk) return from;
        ahead_[walk.array % ahead_.size()] = from + count_ * bytes;
        for (std::size_t line = 0; line < count_ * bytes; line += 64) prefetch(from + count_ * bytes, line);
        return from;
      }
      copy_rows({next, 1, width}, {from, across, down}, patch.width, patch.height, bytes);
    }
    next += patch.width * patch.height * bytes;
  }
  return to;
}

const std::byte* Interpreter::widened(DType type, const std::byte* stored, std::byte* to) const {
  const Loop widen = host_.loops.widen(type);
  if (widen == nullptr) return stored;
  widen(to, stored, nullptr, nullptr, count_);
  return to;
}

const std::byte* Interpreter::run(const Step& step, std::byte* to) {
  const Loops& loops = host_.loops;
  const std::byte* const a = values_[step.operands[0]];
  const std::byte* const b = values_[step.operands[1]];
  std::byte* const stored = step.type == register_type(step.type) ? to : spare_;
  switch (step.kind) {
    case Kind::operation:
      (host_.is_plain ? loops.operations : loops.vectorized)[step.item](register_type(step.from))(
          to, a, step.operand_count == 2 ? b : ahead_[0], ahead_[1], count_);
      return to;
    case Kind::view:
      return widened(step.type, load(host_.program.walks[step.item], stored), to);
    case Kind::cast:
      loops.casts(step.from)(step.type)(to, a, nullptr, nullptr, count_);
      return to;
    case Kind::where:
      loops.where(register_type(step.type))(to, a, b, values_[step.operands[2]], count_);
      return to;
    case Kind::gather:
      visit_width(size_of(step.type), [&]<class T>(T) {
        const auto* const source = reinterpret_cast<const T*>(host_.arrays[step.item].data());
        const std::uint64_t last = *reinterpret_cast<const std::uint64_t*>(b);
        for (std::size_t i = 0; i < count_; ++i)
          reinterpret_cast<T*>(stored)[i] =
              source[std::min(reinterpret_cast<const std::uint64_t*>(a)[i], last)];
      });
      return widened(step.type, stored, to);
    case Kind::search_left:
    case Kind::search_right:
      core::visit_number_type(step.from, "a search", [&]<class T>(T) {
        if constexpr (!core::is_complex(dtype_of<T>)) {
          search(reinterpret_cast<std::int64_t*>(to),
                 reinterpret_cast<const T*>(host_.arrays[step.item].data()),
                 *reinterpret_cast<const std::uint64_t*>(b), a, step.kind == Kind::search_right, count_);
        }
      });
      return to;
    default:  // a reinterpretation, which is copied because its operand's block may be reused
      return static_cast<const std::byte*>(std::memcpy(to, a, count_ * size_of(step.type)));
  }
}

void Interpreter::run_steps() {
  const std::vector<Step>& steps = host_.program.steps;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].kind != Kind::scalar)
      values_[index] = run(steps[index], blocks_.data() + host_.places[index]);
  }
}

const std::byte* Interpreter::stored_result() {
  const Loop narrow = host_.loops.narrow(host_.program.result(0).type);
  if (narrow == nullptr) return result(0);
  narrow(spare_, result(0), nullptr, nullptr, count_);
  return spare_;
}

std::size_t Interpreter::past_cache_line(const std::byte* array, std::size_t index) const {
  const Walk& walk = host_.program.walks.back();
  return reinterpret_cast<std::uintptr_t>(array + offset_of(walk, point_at(index)) * size_of(walk.type)) %
         64 / size_of(walk.type);
}

void Interpreter::store(std::byte* array, bool streams) {
  const Walk& walk = host_.program.walks.back();
  const auto bytes = static_cast<std::int64_t>(size_of(walk.type));
  const std::byte* from = stored_result();
  for (const Patch& patch : patches_) {
    const Rows<std::byte> to{array + offset_of(walk, patch.corner) * bytes, walk.layout.strides[0],
                             walk.layout.strides[1]};
    const auto width = static_cast<std::int64_t>(patch.width);
    const bool is_run = to.across == 1 && (patch.height == 1 || to.down == width);
    const std::size_t size = patch.width * patch.height * bytes;
    if (!is_run) {
      copy_rows(to, {from, 1, width}, patch.width, patch.height, bytes);
    } else if (streams) {
      host_.loops.stream(to.data, from, size);
    } else {
      std::memmove(to.data, from, size);
    }
    from += size;
  }
}

}  // namespace polykern::arrays
