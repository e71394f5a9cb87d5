// clang warns because g++ 12's std::stable_sort uses a deprecated function.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <numeric>

#include "host/workloads/sort/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::sort {
namespace {

template <class Element, class Less>
void sort_parts(const HostView<Element>& elements, std::size_t parts, Less less) {
  const auto start = [&](std::size_t part) {
    return elements.begin() + elements.size() * std::min(part, parts) / parts;
  };
  cpu::parallel_for(parts, {},
                    [&](std::size_t part) { std::stable_sort(start(part), start(part + 1), less); });
  for (std::size_t run = 1; run < parts; run *= 2) {
    cpu::parallel_for(ceil_div(parts, 2 * run), {}, [&](std::size_t pair) {
      const std::size_t part = pair * 2 * run;
      std::inplace_merge(start(part), start(part + run), start(part + 2 * run), less);
    });
  }
}

}  // namespace

void run_plain(Call& call, const Task& task) {
  visit_key_type(task.keys.dtype(), [&]<class T>(T) {
    const std::size_t parts = blocks_for(call, task);
    const auto keys = task.keys.as<T>().read();
    const auto sorted = overwrite<T>(task.sorted.keys);
    const auto before = [descending = task.descending](T a, T b) { return comes_before(a, b, descending); };
    call.on_host([&] {
      if (task.sorted.indices) {
        const auto indices = overwrite<std::int64_t>(*task.sorted.indices);
        std::iota(indices.begin(), indices.end(), 0);
        sort_parts(indices, parts,
                   [before, key = keys.data()](auto a, auto b) { return before(key[a], key[b]); });
      }
      if (sorted.data() != keys.data()) std::ranges::copy(keys, sorted.begin());
      sort_parts(sorted, parts, before);
    });
  });
}

}  // namespace polykern::workloads::sort
