#include "host/workloads/vector/backends.hpp"

namespace polykern::workloads::vector {
namespace {

using namespace std::string_view_literals;

const Defines& defines_for(Operation operation, bool stream) {
  // Never destroyed, so that a call can run during exit.
  static const auto& all = *[] {
    auto* made = new std::vector<Defines>;
    for (int number = 0; number <= static_cast<int>(Operation::max); ++number) {
      for (const char* flag : {"0", "1"})
        made->push_back({{"OPERATION", std::to_string(number)}, {"STREAM", flag}});
    }
    return made;
  }();
  return all[2 * static_cast<std::size_t>(operation) + (stream ? 1 : 0)];
}

Range range_for(const Call& call, const Kernel& kernel, const Task& task) {
  const std::size_t chunks = ceil_div(task.x.size(), kChunk);
  if (call.variant() == "cpu"sv) return {.global = chunks, .local = 1};
  if (call.variant() == "gpu"sv) {
    const std::size_t group = call.parameter("GROUP");
    const std::size_t vectors = ceil_div(task.x.size_bytes(), 16);
    return {.global = task.reduces() ? chunks * group : round_up(vectors, group), .local = group};
  }
  const std::size_t group = call.group_size(kernel, task.reduces() ? 32 : 256);
  return {.global = round_up(task.reduces() ? chunks : task.x.size(), group), .local = group};
}

}  // namespace

void launch(Call& call, const Task& task) {
  if (call.variant() == "gpu"sv) call.require_group(call.parameter("GROUP"));
  const bool stream = call.variant() == "cpu"sv && !task.reduces() && outgrows_cache(call, task);
  const Kernel kernel =
      call.kernel(call.variant(), task.reduces() ? "reduce" : "map", defines_for(task.operation, stream));
  const Range range = range_for(call, kernel, task);
  const std::uint64_t count = task.x.size();
  if (task.reduces()) return call.launch(kernel, range, out(task.result), in(task.x), in(task.y), count);
  visit_element_type(task.x.dtype(), [&]<class T>(T) {
    call.launch(kernel, range, out(task.result), in(task.x), in(task.y), static_cast<T>(task.alpha), count);
  });
}

}  // namespace polykern::workloads::vector
