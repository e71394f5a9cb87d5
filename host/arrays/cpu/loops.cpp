// A loop for each operation and type, which Highway compiles for each instruction set.
#include "host/arrays/cpu/loops.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/arrays/cpu/loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::arrays::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using namespace definition;

// Each loop inlines its function, so that the compiler sees all of its body.
template <class To, class From, auto kFunction>
HWY_FLATTEN void unary(void* to, const void* a, const void*, const void*, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) static_cast<To*>(to)[i] = kFunction(static_cast<const From*>(a)[i]);
}

template <std::size_t kRow, DType kType>
HWY_FLATTEN void operation(void* to, const void* a, const void* b, const void*, std::size_t count) {
  using T = Value<kType>;
  using Out = Value<type_given(kOperations[kRow].gives, kType)>;
  const auto* const first = static_cast<const T*>(a);
  const auto* const second = static_cast<const T*>(kOperations[kRow].operands == 2 ? b : a);
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    static_cast<Out*>(to)[i] = Body<kRow>::template of<Out>(first[i], second[i]);
}

template <class T>
void where(void* to, const void* a, const void* b, const void* c, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const T if_true = static_cast<const T*>(b)[i];
    const T if_false = static_cast<const T*>(c)[i];
    static_cast<T*>(to)[i] = static_cast<const std::int32_t*>(a)[i] != 0 ? if_true : if_false;
  }
}

// NaN beats every number, and of equals the first wins.
template <class T, bool kLeastWins>
void contest(void* best, std::int64_t* places, const void* candidates, const std::int64_t* candidate_places,
             std::int64_t shift, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const T holder = static_cast<T*>(best)[i];
    const T candidate = static_cast<const T*>(candidates)[i];
    const std::int64_t place = candidate_places[i] + shift;
    const bool holder_is_nan = isnan(holder);
    const bool candidate_is_nan = isnan(candidate);
    const bool is_level = (candidate == holder) | (candidate_is_nan & holder_is_nan);
    const bool is_better =
        (kLeastWins ? candidate < holder : candidate > holder) | (candidate_is_nan & !holder_is_nan);
    const bool wins = is_better | (is_level & (place < places[i]));
    static_cast<T*>(best)[i] = wins ? candidate : holder;
    places[i] = wins ? place : places[i];
  }
}

// An element's result must not depend on its neighbours, so the definition replaces single lanes that are out
// of the function's range, and a ragged end is padded to a vector.
template <class Function, class T>
void vectorized(void* to, const void* a, const void* ahead, const void* also_ahead, std::size_t count) {
  const hn::ScalableTag<T> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const auto [least, greatest] = Function::template range<T>();
  HWY_ALIGN T operands[hn::MaxLanes(tag)]{};
  HWY_ALIGN T results[hn::MaxLanes(tag)];
  for (std::size_t i = 0; i < count; i += lanes) {
    const std::size_t size = std::min(lanes, count - i);
    prefetch(ahead, i * sizeof(T));
    prefetch(also_ahead, i * sizeof(T));
    const T* from = static_cast<const T*>(a) + i;
    if (size < lanes) from = static_cast<const T*>(std::memcpy(operands, from, size * sizeof(T)));
    const auto x = hn::LoadU(tag, from);
    const auto is_inside = hn::And(hn::Ge(x, hn::Set(tag, least)), hn::Le(x, hn::Set(tag, greatest)));
    auto y = Function::of_vector(tag, hn::IfThenElse(is_inside, x, hn::Set(tag, T{1})));
    // Highway's sin and expm1 lose the sign of a zero.
    y = hn::IfThenElse(hn::And(hn::Eq(x, hn::Zero(tag)), hn::Eq(y, hn::Zero(tag))), x, y);
    if (HWY_LIKELY(size == lanes && hn::AllTrue(tag, is_inside))) {
      hn::StoreU(y, tag, static_cast<T*>(to) + i);
      continue;
    }
    hn::Store(y, tag, results);
    for (std::size_t lane = 0; lane < size; ++lane)
      static_cast<T*>(to)[i + lane] =
          from[lane] >= least && from[lane] <= greatest ? results[lane] : Function::of(from[lane]);
  }
}

#define OPERATION(...)
#define BUILT_IN(...)
#define VECTORIZED(name, function, least, greatest) \
  struct Vectorized##function {                     \
    template <class Tag, class V>                   \
    static HWY_INLINE V of_vector(Tag tag, V x) {   \
      return hn::function(tag, x);                  \
    }                                               \
    template <class T>                              \
    static T of(T x) {                              \
      return std::name(x);                          \
    }                                               \
    template <class T>                              \
    static constexpr std::pair<T, T> range() {      \
      return {least, greatest};                     \
    }                                               \
  };
#include "host/arrays/operations.inc"
#undef VECTORIZED

void stream(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  const hn::ScalableTag<std::uint32_t> tag;
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % kLine);
  const std::size_t lines_end = bytes - (bytes - head) % kLine;
  std::memcpy(to, from, head);
  for (std::size_t i = head; i < lines_end; i += 4 * hn::Lanes(tag))
    hn::Stream(hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(from + i)), tag,
               reinterpret_cast<std::uint32_t*>(to + i));
  std::memcpy(to + lines_end, from + lines_end, bytes - lines_end);
}

// A table of `make.operator()<type>()`.
template <class Item, class Make>
constexpr ByType<Item> by_type(Make make) {
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return ByType<Item> { {make.template operator()<static_cast<DType>(kIndex)>()...} };
  }(std::make_index_sequence<kTypeCount>());
}

constexpr bool is_register_type(DType type) { return type != DType::opaque && type == register_type(type); }

template <std::size_t kRow>
constexpr ByType<Loop> loops_of_row() {
  return by_type<Loop>([]<DType kType>() -> Loop {
    constexpr unsigned kKinds =
        kind_of(kType) | (kType == DType::i32 ? kBoolean : 0U) | (kType == DType::f32 ? kHalf : 0U);
    if constexpr (is_register_type(kType) && (kOperations[kRow].kinds & kKinds) != 0)
      return operation<kRow, kType>;
    return nullptr;
  });
}

template <DType kFrom>
constexpr ByType<Loop> casts_from() {
  return by_type<Loop>([]<DType kTo>() -> Loop {
    if constexpr (is_register_type(kFrom) && kTo != DType::opaque &&
                  (!core::is_complex(kFrom) || core::is_complex(kTo) || kTo == DType::boolean))
      return unary<Value<kTo>, Value<kFrom>, cast<kTo, Value<kFrom>>>;
    return nullptr;
  });
}

template <bool kLeastWins>
constexpr ByType<Contest> contests() {
  return by_type<Contest>([]<DType kType>() -> Contest {
    if constexpr (is_register_type(kType) && !core::is_complex(kType))
      return contest<Value<kType>, kLeastWins>;
    return nullptr;
  });
}

constexpr Loops make_loops() {
  Loops loops{
      .least = contests<true>(), .greatest = contests<false>(), .stream = stream, .fence = hwy::FlushStream};
  loops.operations = []<std::size_t... kRow>(std::index_sequence<kRow...>) {
    return std::array{loops_of_row<kRow>()...};
  }(std::make_index_sequence<std::size(kOperations)>());
  loops.vectorized = loops.operations;
#define VECTORIZED(name, function, ...)                                                      \
  loops.vectorized[operation_row(#name, DType::f32)][static_cast<std::size_t>(DType::f32)] = \
      vectorized<Vectorized##function, float>;                                               \
  loops.vectorized[operation_row(#name, DType::f64)][static_cast<std::size_t>(DType::f64)] = \
      vectorized<Vectorized##function, double>;
#include "host/arrays/operations.inc"
#undef OPERATION
#undef BUILT_IN
#undef VECTORIZED
  loops.casts = by_type<ByType<Loop>>([]<DType kFrom>() { return casts_from<kFrom>(); });
  loops.widen = by_type<Loop>([]<DType kType>() -> Loop {
    if constexpr (kType != register_type(kType)) return unary<Value<kType>, Stored<kType>, widened<kType>>;
    return nullptr;
  });
  loops.narrow = by_type<Loop>([]<DType kType>() -> Loop {
    if constexpr (kType != register_type(kType)) return unary<Stored<kType>, Value<kType>, narrowed<kType>>;
    return nullptr;
  });
  loops.where = by_type<Loop>([]<DType kType>() -> Loop {
    if constexpr (is_register_type(kType)) return where<Value<kType>>;
    return nullptr;
  });
  return loops;
}

const Loops* loops_of_target() {
  static constexpr Loops kLoops = make_loops();
  return &kLoops;
}

}  // namespace polykern::arrays::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::arrays {

POLYKERN_FOR_EACH_TARGET(loops_of_target);

const Loops& best_loops() { return *POLYKERN_BEST_TARGET(loops_of_target)(); }

}  // namespace polykern::arrays
#endif
