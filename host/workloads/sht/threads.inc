// The kernels of kernels_cl/sht as members of a class, and the loops that share them among OpenMP's threads.
// The class provides T, BATCH, Lanes with its operations, and `transform_order`.

#define INLINE [[gnu::always_inline]] static inline
#define GLOBAL
#define PAIR_ALIGNMENT
#define FOR_EACH(i, count) _Pragma("GCC unroll 16") for (uint i = 0; i < (count); ++i)
#define FOR_RINGS(i, count) _Pragma("omp simd") for (ulong i = 0; i < (count); ++i)
#define prefetch_line cpu::prefetch<1>

static constexpr unsigned RUN = kRun;
using uint = unsigned;
using ulong = std::uint64_t;
using Work = T*;

// clang-format off
#include "kernels_cl/sht/indices.h"
#include "kernels_cl/sht/butterflies.h"
#include "kernels_cl/sht/one_thread.h"
#include "kernels_cl/sht/fourier.h"
#include "kernels_cl/sht/values.h"
// clang-format on

// A thread's working space, on a cache line's boundary.
template <class Element>
struct Room {
  explicit Room(std::size_t count) : memory(new(std::align_val_t{64}) Element[count]) {}
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() { ::operator delete[](memory, std::align_val_t{64}); }
  Element* memory;
};

[[gnu::noinline]] static void transform_rings(T* work, const Task& task, std::byte* to, const std::byte* from,
                                              const Pair* twiddles, const uint* places, uint batch) {
  if (task.direction == Direction::synthesis) {
    synthesize_rings(work, reinterpret_cast<T*>(to), reinterpret_cast<const Pair*>(from), twiddles, places,
                     task.sphere, task.begin, batch);
  } else {
    analyze_rings(work, reinterpret_cast<Pair*>(to), reinterpret_cast<const T*>(from), twiddles, places,
                  task.sphere, task.begin, batch);
  }
}

// A stage's first part discards the output's old contents, and the later ones keep what it wrote.
static HostView<std::byte> output_of(const Task& task) {
  return task.begin == 0 ? overwrite_bytes(task.to) : task.to.write_bytes();
}

static void fourier(Call& call, const Task& task) {
  const auto from = task.from.read_bytes();
  const auto to = output_of(task);
  const auto twiddles = task.tables.twiddles.read_bytes().as<const Pair>();
  const auto places = task.tables.places.read();
  const uint batches = (task.end - task.begin) * batches_per_level(task.sphere);
  call.on_host([&] {
    cpu::share_loop(batches, {.schedule = cpu::Schedule::guided}, [&](cpu::Turns& turns) {
      const Room<T> room(std::size_t{2} * BATCH * task.sphere.nlon);
      turns.for_each([&](uint batch) {
        transform_rings(room.memory, task, to.data(), from.data(), twiddles.data(), places.data(), batch);
      });
    });
  });
}

static void legendre(Call& call, const Task& task, const AnyArray& table) {
  const auto from = task.from.read_bytes().as<const Pair>();
  const auto to = output_of(task).template as<Pair>();
  const auto values = table.read_bytes().as<const T>();
  const auto weights = task.tables.weights.read_bytes().as<const T>();
  call.on_host([&] {
    cpu::share_loop(task.end - task.begin, {.schedule = cpu::Schedule::dynamic}, [&](cpu::Turns& turns) {
      const Room<T> room(std::size_t{2} * BATCH * (task.sphere.nlat + kSpareLines));
      turns.for_each([&](uint order) {
        transform_order(room.memory, task, to.data(), from.data(), values.data(), weights.data(),
                        task.begin + order);
      });
    });
  });
}

static void tabulate(const Task& task, const AnyArray& table) {
  const auto values = overwrite<T>(table);
  const auto sines = task.tables.sines.read();
  const auto starts = task.tables.starts.read();
  const auto steps = task.tables.steps.read();
  const std::size_t runs = ceil_div(task.sphere.pitch, RUN);
  cpu::parallel_for((task.end - task.begin) * runs, {.schedule = cpu::Schedule::dynamic},
                    [&](std::size_t index) {
                      tabulate_run(values.data(), sines.data(), starts.data(), steps.data(), task.sphere,
                                   task.begin + index / runs, index % runs * RUN);
                    });
}

static Stages stages(Call& call) {
  return {[&call](const Task& task, const AnyArray& table) { call.on_host([&] { tabulate(task, table); }); },
          [&call](const Task& task, const AnyArray& table) { legendre(call, task, table); },
          [&call](const Task& task) { fourier(call, task); }};
}
