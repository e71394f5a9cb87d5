#include "host/workloads/workloads.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/workloads/fractal/descriptor.hpp"
#include "host/workloads/knn/descriptor.hpp"
#include "host/workloads/life/descriptor.hpp"
#include "host/workloads/matmul/descriptor.hpp"
#include "host/workloads/sht/descriptor.hpp"
#include "host/workloads/sort/descriptor.hpp"
#include "host/workloads/vector/descriptor.hpp"
#include "runtime/core/text.hpp"

namespace polykern::bench {

const std::vector<Workload>& workloads() {
  // clang-format off
  static const std::vector<Workload> all{
      fractals::workload(),
      vector::workload("add"),
      vector::workload("saxpy"),
      vector::workload("dot"),
      vector::workload("reduce"),
      product::workload(),
      life::workload(),
      sorting::workload(),
      neighbours::workload(),
      harmonics::workload(),
  };
  // clang-format on
  return all;
}

std::string workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.push_back(workload.name);
  return core::joined(names);
}

const Workload& workload_named(std::string_view name) {
  for (const Workload& workload : workloads()) {
    if (workload.name == core::lower_case(name)) return workload;
  }
  throw InputError(fmt::format("there is no workload \"{}\"; there is {}", name, workload_names()));
}

}  // namespace polykern::bench
