#include <polykern/doctor.hpp>

#include "runtime/core/json.hpp"

namespace polykern {

std::string to_json(const DeviceInfo& info) {
  core::Json facts = core::Json::parse(to_json(record_of(info)));
  facts.update({{"uuid", info.uuid},
                {"pci_address", info.pci_address},
                {"clock_mhz", info.clock_mhz},
                {"vector_bytes", info.vector_bytes},
                {"cache_bytes", info.cache_bytes},
                {"unified_memory", info.unified_memory},
                {"f16", info.f16},
                {"f64", info.f64},
                {"f32_denormals", info.f32_denormals},
                {"f32_exact_division", info.f32_exact_division},
                {"f32_fused_multiply_add", info.f32_fused_multiply_add}});
  facts.update({{"max_allocation_bytes", info.max_allocation_bytes},
                {"local_memory_bytes", info.local_memory_bytes},
                {"constant_memory_bytes", info.constant_memory_bytes},
                {"alignment_bytes", info.alignment_bytes},
                {"max_group_size", info.max_group_size},
                {"max_group_extents", info.max_group_extents},
                {"images", info.images}});
  if (info.max_groups[0] != 0) facts["max_groups"] = info.max_groups;
  if (info.warp_width != 0) facts["warp_width"] = info.warp_width;
  facts["details"] = core::Json::object();
  for (const auto& [name, value] : info.details) facts["details"][name] = value;
  facts["extensions"] = info.extensions;
  return core::json_text(facts);
}

}  // namespace polykern
