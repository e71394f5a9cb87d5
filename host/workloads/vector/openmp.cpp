// The same shape as kernels_cl/vector/cpu.cl, in Highway.
#include "host/workloads/vector/definition.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/workloads/vector/openmp.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::workloads::vector::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void map_chunk(Operation operation, T alpha, bool stream, T* result, const T* x, const T* y,
               std::size_t count) {
  using Lane = decltype(wrapping(alpha));
  const hn::ScalableTag<Lane> tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::size_t i = 0;
  // A non-temporal store needs an aligned address, which borrowed memory may not start on.
  for (; i < count && reinterpret_cast<std::uintptr_t>(result + i) % (lanes * sizeof(T)) != 0; ++i)
    result[i] = mapped(operation, alpha, x[i], y[i]);
  for (; i + lanes <= count; i += lanes) {
    auto value = hn::LoadU(tag, reinterpret_cast<const Lane*>(x + i));
    if (operation == Operation::saxpy) value = hn::Mul(hn::Set(tag, wrapping(alpha)), value);
    value = hn::Add(value, hn::LoadU(tag, reinterpret_cast<const Lane*>(y + i)));
    if (stream) {
      hn::Stream(value, tag, reinterpret_cast<Lane*>(result + i));
    } else {
      hn::Store(value, tag, reinterpret_cast<Lane*>(result + i));
    }
  }
  for (; i < count; ++i) result[i] = mapped(operation, alpha, x[i], y[i]);
  if (stream) hwy::FlushStream();
}

template <Operation kOperation, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (kOperation == Operation::min)
    return hn::IfThenElse(hn::AndNot(hn::Lt(a, b), hn::Eq(a, a)), b, a);
  if constexpr (kOperation == Operation::max)
    return hn::IfThenElse(hn::AndNot(hn::Gt(a, b), hn::Eq(a, a)), b, a);
  return hn::Add(a, b);
}

template <class Tag, class T>
HWY_INLINE auto load_widened(Tag tag, const T* from) {
  if constexpr (std::is_same_v<T, Partial<T>>) {
    return hn::LoadU(tag, from);
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, Tag>(), from));
  }
}

// A core reads memory fastest in about eight streams, which dot divides between its two arrays. A batch
// takes a run of vectors from each stream.
constexpr std::size_t kBatch = 16;
constexpr std::size_t streams_for(Operation operation) { return operation == Operation::dot ? 4 : 8; }

// The pairwise fold of `kVectors` vectors of terms, in registers. Runs are `stride` elements apart.
template <Operation kOperation, std::size_t kVectors, class Tag, class T>
HWY_INLINE hn::Vec<Tag> fold(Tag tag, const T* x, const T* y, std::size_t stride) {
  if constexpr (kVectors > 1) {
    constexpr std::size_t kRun = kBatch / streams_for(kOperation);
    const std::size_t half = kVectors > kRun ? kVectors / kRun / 2 * stride : kVectors / 2 * hn::Lanes(tag);
    const auto low = fold<kOperation, kVectors / 2>(tag, x, y, stride);
    return combine<kOperation>(low, fold<kOperation, kVectors / 2>(tag, x + half, y + half, stride));
  } else if constexpr (kOperation != Operation::dot) {
    return load_widened(tag, x);
  } else if constexpr (std::is_integral_v<T>) {
    const hn::RebindToUnsigned<Tag> bits;
    return hn::BitCast(
        tag, hn::Mul(hn::BitCast(bits, load_widened(tag, x)), hn::BitCast(bits, load_widened(tag, y))));
  } else {
    return hn::Mul(hn::LoadU(tag, x), hn::LoadU(tag, y));
  }
}

// `count` is a power of two, from one batch to one chunk.
template <Operation kOperation, class T>
HWY_NOINLINE Partial<T> reduce_batches(const T* x, const T* y, std::size_t count) {
  constexpr std::size_t kStreams = streams_for(kOperation);
  constexpr std::size_t kRun = kBatch / kStreams;
  const hn::ScalableTag<Partial<T>> tag;
  const std::size_t lanes = hn::Lanes(tag);
  HWY_ALIGN Partial<T> parked[kChunk / kBatch];
  std::size_t left = 0;
  do {
    hn::Store(fold<kOperation, kBatch>(tag, x + left * kRun, y + left * kRun, count / kStreams), tag,
              parked + left);
  } while ((left += lanes) < count / kBatch);
  // The next chunk's streams start up while this one is folded.
  for (std::size_t next = kChunk; count == kChunk && next < 2 * kChunk; next += kChunk / kStreams) {
    hwy::Prefetch(x + next);
    if (kOperation == Operation::dot) hwy::Prefetch(y + next);
  }
  while ((left /= 2) >= lanes) {
    for (std::size_t i = 0; i < left; i += lanes) {
      hn::Store(combine<kOperation>(hn::Load(tag, parked + i), hn::Load(tag, parked + left + i)), tag,
                parked + i);
    }
  }
  return reduced(kOperation == Operation::dot ? Operation::sum : kOperation, parked, parked, lanes);
}

template <Operation kOperation, class T>
void reduce_chunk(Partial<T>* partial, const T* x, const T* y, std::size_t count) {
  if (count < kBatch * hn::Lanes(hn::ScalableTag<Partial<T>>())) {
    *partial = reduced(kOperation, x, y, count);
    return;
  }
  const std::size_t head = std::bit_floor(count);
  *partial = reduce_batches<kOperation>(x, y, head);
  if (head == count) return;
  Partial<T> tail{};
  reduce_chunk<kOperation>(&tail, x + head, y + head, count - head);
  *partial = combined(kOperation, *partial, tail);
}

void run_task(Call& call, const Task& task) {
  visit_element_type(task.x.dtype(), [&]<class T>(T) {
    if (task.reduces()) {
      return for_each_chunk<Partial<T>, T>(
          call, task,
          task.operation == Operation::sum   ? reduce_chunk<Operation::sum, T>
          : task.operation == Operation::dot ? reduce_chunk<Operation::dot, T>
          : task.operation == Operation::min ? reduce_chunk<Operation::min, T>
                                             : reduce_chunk<Operation::max, T>);
    }
    const bool stream = outgrows_cache(call, task);
    for_each_chunk<T, T>(call, task, [&](T* result, const T* x, const T* y, std::size_t count) {
      map_chunk(task.operation, static_cast<T>(task.alpha), stream, result, x, y, count);
    });
  });
}

}  // namespace polykern::workloads::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::workloads::vector {

POLYKERN_FOR_EACH_TARGET(run_task);

void run_simd(Call& call, const Task& task) { POLYKERN_BEST_TARGET(run_task)(call, task); }

}  // namespace polykern::workloads::vector
#endif
