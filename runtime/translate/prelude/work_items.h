// Work-item functions, barriers, and copies by a whole work-group.

namespace cl {

CL_INLINE uint get_work_dim(const Item& item) { return item.work_dim; }
CL_INLINE ulong get_global_offset(const Item& item, uint axis) { return item.offset(axis); }
CL_INLINE ulong get_local_id(const Item& item, uint axis) { return item.local_id(axis); }
CL_INLINE ulong get_local_size(const Item& item, uint axis) { return item.local_size(axis); }
CL_INLINE ulong get_enqueued_local_size(const Item& item, uint axis) { return item.local_size(axis); }
CL_INLINE ulong get_group_id(const Item& item, uint axis) { return item.group_id(axis); }
CL_INLINE ulong get_num_groups(const Item& item, uint axis) { return item.group_count(axis); }
CL_INLINE ulong get_global_size(const Item& item, uint axis) {
  return ulong(item.group_count(axis)) * item.local_size(axis);
}
CL_INLINE ulong get_global_id(const Item& item, uint axis) { return item.global_id(axis); }

CL_INLINE uint items_in_group(const Item& item) {
  return item.local_size(0) * item.local_size(1) * item.local_size(2);
}
CL_INLINE ulong get_local_linear_id(const Item& item) {
  return (item.local_id(2) * item.local_size(1) + item.local_id(1)) * item.local_size(0) + item.local_id(0);
}
CL_INLINE ulong get_global_linear_id(const Item& item) {
  ulong id = 0;
  CL_FOR(i, 3) id = id * get_global_size(item, 2 - i) + get_global_id(item, 2 - i) - item.offset(2 - i);
  return id;
}

CL_INLINE void barrier(const Item& item, uint flags, int scope = 0) {
  if (scope == device_scope || scope == all_devices_scope) mem_fence(flags);
  item.barrier();
}
CL_INLINE void work_group_barrier(const Item& item, uint flags, int scope = 0) {
  barrier(item, flags, scope);
}

/// The work-items share the copy and do it at once, so waiting for it is a barrier. The stride belongs to
/// whichever side is in global memory.
template <class T>
CL_INLINE int async_work_group_strided_copy(const Item& item, volatile T* to, const volatile T* from,
                                            ulong count, ulong stride, int event) {
  const bool gathers = target::is_local(to);
  for (ulong i = get_local_linear_id(item); i < count; i += items_in_group(item))
    const_cast<T*>(to)[gathers ? i : i * stride] = const_cast<const T*>(from)[gathers ? i * stride : i];
  return event;
}

template <class T>
CL_INLINE int async_work_group_copy(const Item& item, volatile T* to, const volatile T* from, ulong count,
                                    int event) {
  return async_work_group_strided_copy(item, to, from, count, 1, event);
}

CL_INLINE void wait_group_events(const Item& item, int, const volatile void*) { item.barrier(); }

}  // namespace cl
