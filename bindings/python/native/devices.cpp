#include <polykern/runtime.hpp>

#include "casters.hpp"
#include "threads.hpp"

namespace polykern::python {
namespace {

nb::dict facts_of(const Device& device) {
  const DeviceInfo& info = device.info();
  nb::dict facts;
  facts["backend"] = name_of(info.backend);
  facts["type"] = name_of(info.type);
#define POLYKERN_TEXT(name) facts[#name] = text_of(info.name)
#define POLYKERN_FACT(name) facts[#name] = info.name
  POLYKERN_TEXT(id);
  POLYKERN_TEXT(name);
  POLYKERN_TEXT(vendor);
  POLYKERN_TEXT(platform);
  POLYKERN_TEXT(api_version);
  POLYKERN_TEXT(driver_version);
  POLYKERN_TEXT(architecture);
  POLYKERN_FACT(compute_units);
  POLYKERN_FACT(warp_width);
  POLYKERN_FACT(memory_bytes);
  POLYKERN_FACT(max_allocation_bytes);
  POLYKERN_FACT(local_memory_bytes);
  POLYKERN_FACT(max_group_size);
  POLYKERN_FACT(unified_memory);
  POLYKERN_FACT(f16);
  POLYKERN_FACT(f64);
  POLYKERN_FACT(images);
#undef POLYKERN_TEXT
#undef POLYKERN_FACT
  facts["extensions"] = nb::tuple(nb::cast(info.extensions));
  return facts;
}

nb::dict activity_of(const Device& device) {
  const Activity activity = without_gil([&] { return device.activity(); });
  nb::dict counts;
  counts["launches"] = activity.launches;
  counts["compilations"] = activity.compilations;
  counts["uploaded_bytes"] = activity.uploaded_bytes;
  counts["downloaded_bytes"] = activity.downloaded_bytes;
  return counts;
}

}  // namespace

void bind_devices(nb::module_& core) {
  nb::class_<Device>(core, "Device").def(nb::init<const Device&>());
  core.def("same_device", [](const Device& first, const Device& second) { return first == second; });
  core.def("facts_of", facts_of);
  core.def("activity_of", activity_of);
  core.def("finish", [](const Device& device) { wait_for(device); });

  using Unlocked = nb::call_guard<WithoutGil>;
  nb::class_<Runtime>(core, "Runtime")
      .def("__init__",
           [](Runtime* runtime, unsigned threads, std::size_t memory_limit, bool guard_zones) {
             new (runtime)
                 Runtime({.threads = threads, .memory_limit = memory_limit, .guard_zones = guard_zones});
           })
      .def("device", &Runtime::device, Unlocked())
      .def("devices", &Runtime::devices, Unlocked())
      .def(
          "teams",
          [](const Runtime& runtime, std::string_view selectors) {
            std::vector<std::vector<Device>> teams;
            for (const Team& team : runtime.teams(selectors)) teams.push_back(team.members());
            return teams;
          },
          Unlocked());
}

}  // namespace polykern::python
