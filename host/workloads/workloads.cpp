#include <fmt/core.h>

#include <polykern/workload.hpp>

#include "runtime/core/text.hpp"

namespace polykern {

// Each folder's workload.cpp defines it.
#define WORKLOAD(folder)                   \
  namespace workloads::folder {            \
  void add_to(std::vector<Workload>& all); \
  }
#include "host/workloads/workloads.inc"
#undef WORKLOAD

const std::vector<Workload>& builtin_workloads() {
  static const std::vector<Workload>& list = *[] {
    auto* const all = new std::vector<Workload>;  // never destroyed, like their routines
#define WORKLOAD(folder) workloads::folder::add_to(*all);
#include "host/workloads/workloads.inc"
#undef WORKLOAD
    return all;
  }();
  return list;
}

const Workload& builtin_workload(std::string_view name) {
  std::vector<std::string> names;
  for (const Workload& workload : builtin_workloads()) {
    if (workload.name == core::lower_case(name)) return workload;
    names.push_back(workload.name);
  }
  throw InputError(fmt::format("there is no workload \"{}\"; there is {}", name, core::joined(names)));
}

}  // namespace polykern
