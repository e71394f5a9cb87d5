// Work-items: a loop over them that the compiler can vectorize, or a fiber for each if they wait for one
// another.

#ifdef CL_INSTRUMENTED
/// The global id of the one that is running, for a debugger and for a sanitizer's report.
extern "C" {
__attribute__((visibility("default"))) struct WorkItem {
  cl::ulong x, y, z;
} work_item;
}
#endif

namespace cl {

/// Along x. Most kernels keep their id in an int, and only if that cannot wrap are their accesses contiguous.
#ifdef CL_CONSERVATIVE
using Id = ulong;
#else
using Id = int;
#endif

struct Item : abi::Range {
  ulong group_ids[3];
  ulong global_ids[3];
  ulong local_ids[3];
  mutable abi::Fiber* fiber;

  template <class T>
  static CL_INLINE T along(uint axis, const T (&values)[3], T beyond) {
    return axis == 0 ? values[0] : axis == 1 ? values[1] : axis == 2 ? values[2] : beyond;
  }
  CL_INLINE ulong offset(uint axis) const { return along(axis, offsets, 0ULL); }
  CL_INLINE ulong global_id(uint axis) const { return along(axis, global_ids, 0ULL); }
  CL_INLINE ulong local_id(uint axis) const { return along(axis, local_ids, 0ULL); }
  CL_INLINE uint local_size(uint axis) const { return along(axis, local_sizes, 1U); }
  CL_INLINE ulong group_id(uint axis) const { return along(axis, group_ids, 0ULL); }
  CL_INLINE ulong group_count(uint axis) const { return along(axis, group_counts, 1ULL); }

  CL_INLINE void announce() const {
#ifdef CL_INSTRUMENTED
    work_item = {global_ids[0], global_ids[1], global_ids[2]};
#endif
  }

  CL_INLINE void barrier() const {
    fiber = abi::yield(fiber);
    announce();
  }
  CL_INLINE void wait_for(abi::Wait what) const {
    fiber->wait = what;
    ++(what == abi::Wait::end ? fiber->work->ends : fiber->work->meetings);
    barrier();
    fiber->wait = abi::Wait::barrier;
  }

  // `members` has a bit for each lane of the sub-group that must take part.
  CL_INLINE const abi::Fiber& meet(uint members, uint word, uint source) const {
    fiber->members = members;
    fiber->word = word;
    fiber->source = source % abi::kSubGroupSize;
    wait_for(abi::Wait::sub_group);
    return *fiber;
  }
  CL_INLINE uint active_lanes() const { return meet(0, 0, 0).members; }
  CL_INLINE void sync_lanes(uint members) const { meet(members, 0, 0); }
  CL_INLINE uint ballot(uint members, bool vote) const { return meet(members, vote, 0).votes; }
  CL_INLINE uint word_of_lane(uint members, uint word, uint lane) const {
    return meet(members, word, lane).word;
  }
};

/// Makes a call with these steps added to the work-item's place.
template <int kCount, class Call>
CL_INLINE auto at_place(const Item& item, const uint (&steps)[kCount], Call call,
                        const char* file = __builtin_FILE(), uint line = __builtin_LINE()) {
  if (item.fiber == nullptr) return call();
  struct Visit {
    abi::Place& place;
    uint outer_depth = place.depth;
    CL_INLINE ~Visit() { place.depth = outer_depth; }
  } visit{*item.fiber->place};
  abi::Place& place = visit.place;
  place.file = file;
  place.line = line;
  for (const uint step : steps) {
    if (place.depth < abi::Place::kDeepest) place.steps[place.depth++] = step;
  }
  return call();
}

template <class T>
CL_INLINE const T& argument(const abi::Work& work, int index) {
  return *static_cast<const T*>(work.arguments[index]);
}

/// `kRequired` is the kernel's work-group size, if it has one.
template <uint... kRequired>
CL_INLINE Item first_item(const abi::Work& work) {
  target::current_work = &work;
  Item item{work.range};
  int axis = 0;
  ((item.local_sizes[axis++] = kRequired), ...);
  return item;
}

/// If the kernel cannot tell its work-groups apart, each row runs across all of them.
template <bool kSeesGroup, class Kernel>
CL_INLINE void run_in_loops(const abi::Work& work, Item item, Kernel kernel) {
  const ulong groups = kSeesGroup ? work.groups_along_x : 1;
  const ulong width = item.local_sizes[0] * (kSeesGroup ? 1 : work.groups_along_x);
  CL_UNROLL for (int axis = 0; axis < 3; ++axis) item.group_ids[axis] = work.group[axis];
  for (ulong group = 0; group < groups; ++group, ++item.group_ids[0]) {
    const auto first_id = [&](int axis) {
      return item.group_ids[axis] * item.local_sizes[axis] + item.offsets[axis];
    };
    const Id first = first_id(0) & highest<Id>;
    // The counter is the id that the kernel is likelier to index by, which the compiler then knows to be
    // positive.
    const Id begin = kSeesGroup ? 0 : first, end = (begin + width) & highest<Id>;
    for (uint z = 0; z < item.local_sizes[2]; ++z) {
      for (uint y = 0; y < item.local_sizes[1]; ++y) {
        for (Id x = begin; x < end; ++x) {
          item.local_ids[0] = x;
          item.local_ids[1] = y;
          item.local_ids[2] = z;
          item.global_ids[0] = kSeesGroup ? first + x : x;
          item.global_ids[1] = first_id(1) + y;
          item.global_ids[2] = first_id(2) + z;
          item.announce();
          kernel(item);
        }
      }
    }
  }
}

/// The same work-item of one work-group after another. The library abandons the fiber after the last.
template <class Kernel>
CL_INLINE void run_as_fiber(abi::Fiber& fiber, Item item, Kernel kernel) {
  item.fiber = &fiber;
  item.local_ids[0] = fiber.index % item.local_sizes[0];
  item.local_ids[1] = fiber.index / item.local_sizes[0] % item.local_sizes[1];
  item.local_ids[2] = fiber.index / item.local_sizes[0] / item.local_sizes[1];
  // Always true. But before a call that cannot return, AddressSanitizer would clean up the wrong stack.
  while (item.fiber->work != nullptr) {
    const abi::Work& work = *item.fiber->work;
    CL_UNROLL for (int axis = 0; axis < 3; ++axis) {
      item.group_ids[axis] = work.group[axis];
      item.global_ids[axis] =
          work.group[axis] * item.local_sizes[axis] + item.local_ids[axis] + work.range.offsets[axis];
    }
    item.announce();
    kernel(item);
#ifdef __AVX__
    // As a return would, or the library's SSE code runs slowly on Intel.
    if (item.fiber->next->work == nullptr) __builtin_ia32_vzeroupper();
#endif
    item.wait_for(abi::Wait::end);
  }
}

}  // namespace cl
