#include "host/workloads/vector/backends.hpp"

namespace polykern::workloads::vector {
namespace {

Range range_for(const Call& call, const Kernel& kernel, const Task& task) {
  const std::size_t chunks = ceil_div(task.x.size(), kChunk);
  if (call.variant() == "cpu") return {.global = chunks, .local = 1};
  if (call.variant() == "gpu") {
    const std::size_t group = call.parameter("GROUP");
    const std::size_t vectors = ceil_div(task.x.size_bytes(), 16);
    return {.global = task.reduces() ? chunks * group : round_up(vectors, group), .local = group};
  }
  const std::size_t group = call.group_size(kernel, task.reduces() ? 32 : 256);
  return {.global = round_up(task.reduces() ? chunks : task.x.size(), group), .local = group};
}

}  // namespace

void launch(Call& call, const Task& task) {
  if (call.variant() == "gpu") call.require_group(call.parameter("GROUP"));
  const bool stream = call.variant() == "cpu" && !task.reduces() && outgrows_cache(call, task);
  const Kernel kernel = call.kernel(
      call.variant(), task.reduces() ? "reduce" : "map",
      {{"OPERATION", std::to_string(static_cast<int>(task.operation))}, {"STREAM", stream ? "1" : "0"}});
  const Range range = range_for(call, kernel, task);
  const std::uint64_t count = task.x.size();
  if (task.reduces()) return call.launch(kernel, range, out(task.result), in(task.x), in(task.y), count);
  visit_element_type(task.x.dtype(), [&]<class T>(T) {
    call.launch(kernel, range, out(task.result), in(task.x), in(task.y), static_cast<T>(task.alpha), count);
  });
}

}  // namespace polykern::workloads::vector
