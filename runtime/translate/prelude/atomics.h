// Fences, the atomics of OpenCL C 1.2, and C11's, which are relaxed ones between fences.

namespace cl {

CL_INLINE void mem_fence(uint flags) { target::fence((flags & kGlobalFence) != 0); }
CL_INLINE void read_mem_fence(uint flags) { mem_fence(flags); }
CL_INLINE void write_mem_fence(uint flags) { mem_fence(flags); }

template <class T>
CL_INLINE T compare_and_swap(volatile T* p, T expected, T desired) {
  using U = Unsigned<T>;
  return bit_cast<T>(target::compare_exchange(reinterpret_cast<volatile U*>(p), bit_cast<U>(expected),
                                              bit_cast<U>(desired)));
}

/// For what the target has no instruction for.
template <auto F, class T>
CL_INLINE T fetch_and_apply(volatile T* p, T x) {
  for (T old = *p;;) {
    const T found = compare_and_swap(p, old, F(old, x));
    if (bit_cast<Unsigned<T>>(found) == bit_cast<Unsigned<T>>(old)) return old;
    old = found;
  }
}

template <class T>
CL_INLINE T atomic_min(volatile T* p, T x) {
  if constexpr (is_real<T>)
    return fetch_and_apply<min<T>>(p, x);
  else
    return target::fetch_min(p, x);
}

template <class T>
CL_INLINE T atomic_max(volatile T* p, T x) {
  if constexpr (is_real<T>)
    return fetch_and_apply<max<T>>(p, x);
  else
    return target::fetch_max(p, x);
}

CL_SCALAR(T, atomic_add, (volatile T * p, T x), target::fetch_add(p, x))
CL_SCALAR(T, atomic_sub, (volatile T * p, T x), atomic_add(p, T(-If<is_real<T>, T, Unsigned<T>>(x))))
CL_SCALAR(T, atomic_inc, (volatile T * p), atomic_add(p, T(1)))
CL_SCALAR(T, atomic_dec, (volatile T * p), atomic_add(p, T(-1)))
CL_SCALAR(T, atomic_and, (volatile T * p, T x), target::fetch_and(p, x))
CL_SCALAR(T, atomic_or, (volatile T * p, T x), target::fetch_or(p, x))
CL_SCALAR(T, atomic_xor, (volatile T * p, T x), target::fetch_xor(p, x))
CL_SCALAR(T, atomic_cmpxchg, (volatile T * p, T expected, T desired), compare_and_swap(p, expected, desired))
CL_SCALAR(T, atomic_xchg, (volatile T * p, T x),
          bit_cast<T>(target::exchange(reinterpret_cast<volatile Unsigned<T>*>(p), bit_cast<Unsigned<T>>(x))))

// With the values of memory_order and memory_scope.
enum MemoryOrder { relaxed = 0, acquire = 2, release = 3, acq_rel = 4, seq_cst = 5 };
enum MemoryScope { device_scope = 2, all_devices_scope = 3 };

CL_INLINE void atomic_work_item_fence(uint flags, int order, int scope) {
  if (order != relaxed)
    target::fence((flags & kGlobalFence) != 0 && (scope == device_scope || scope == all_devices_scope));
}

/// Fences what happens while it lives.
class Ordered {
 public:
  CL_INLINE Ordered(const volatile void* p, int order, int scope)
      : flags_(get_fence(p)), order_(order), scope_(scope) {
    if (order != acquire) atomic_work_item_fence(flags_, order, scope);
  }
  CL_INLINE ~Ordered() {
    if (order_ != release) atomic_work_item_fence(flags_, order_, scope_);
  }

 private:
  uint flags_;
  int order_;
  int scope_;
};

#define CL_ORDERED(Result, name, operand, ...)                                                            \
  template <class T>                                                                                      \
  CL_INLINE Result name(volatile T* p, CL_SPREAD operand int order = seq_cst, int scope = device_scope) { \
    const Ordered ordered(p, order, scope);                                                               \
    return Result(__VA_ARGS__);                                                                           \
  }
#define CL_SPREAD(...) __VA_ARGS__

CL_ORDERED(void, atomic_store, (T x, ), *p = x)
CL_ORDERED(T, atomic_exchange, (T x, ), atomic_xchg(p, x))
CL_ORDERED(T, atomic_fetch_add, (T x, ), atomic_add(p, x))
CL_ORDERED(T, atomic_fetch_sub, (T x, ), atomic_sub(p, x))
CL_ORDERED(T, atomic_fetch_and, (T x, ), atomic_and(p, x))
CL_ORDERED(T, atomic_fetch_or, (T x, ), atomic_or(p, x))
CL_ORDERED(T, atomic_fetch_xor, (T x, ), atomic_xor(p, x))
CL_ORDERED(T, atomic_fetch_min, (T x, ), atomic_min(p, x))
CL_ORDERED(T, atomic_fetch_max, (T x, ), atomic_max(p, x))
CL_ORDERED(bool, atomic_flag_test_and_set, (), atomic_xchg(p, T(1)))
CL_ORDERED(void, atomic_flag_clear, (), *p = 0)
CL_SCALAR(void, atomic_init, (volatile T * p, T x), void(*p = x))

template <class T>
CL_INLINE T atomic_load(const volatile T* p, int order = seq_cst, int scope = device_scope) {
  const Ordered ordered(p, order, scope);
  return *p;
}

/// The order for a failure is never the stronger one.
template <class T>
CL_INLINE bool atomic_compare_exchange_strong(volatile T* p, volatile T* expected, T desired,
                                              int order = seq_cst, int = seq_cst, int scope = device_scope) {
  T& wanted = *const_cast<T*>(expected);
  const Ordered ordered(p, order, scope);
  const T found = compare_and_swap(p, wanted, desired);
  const bool swapped = bit_cast<Unsigned<T>>(found) == bit_cast<Unsigned<T>>(wanted);
  if (!swapped) wanted = found;
  return swapped;
}

template <class T, class... Rest>
CL_INLINE bool atomic_compare_exchange_weak(Rest... rest) {
  return atomic_compare_exchange_strong<T>(rest...);
}

}  // namespace cl
