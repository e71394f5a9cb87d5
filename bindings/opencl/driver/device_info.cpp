// clGetDeviceInfo: what a device has, and which optional features it lacks.
#include <fmt/format.h>

#include "answer.hpp"
#include "platform.hpp"

namespace polykern::icd {
namespace {

// What translated code has from OpenCL C 3.0.
constexpr std::array kLanguageFeatures{"3d_image_writes",
                                       "atomic_order_acq_rel",
                                       "atomic_order_seq_cst",
                                       "atomic_scope_device",
                                       "atomic_scope_all_devices",
                                       "fp64",
                                       "generic_address_space",
                                       "images",
                                       "int64",
                                       "program_scope_global_variables",
                                       "read_write_images",
                                       "subgroups",
                                       "work_group_collective_functions"};
constexpr cl_device_atomic_capabilities kAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr cl_device_fp_config kIeee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                      CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr std::size_t kMebibyte = 1 << 20;

// NVIDIA's queries that Khronos's headers lack.
enum : cl_device_info { kNvidiaCopyEngines = 0x4007, kNvidiaPciBus, kNvidiaPciSlot, kNvidiaPciDomain };

bool is_cuda(const DeviceInfo& info) { return info.capabilities().builds_cuda; }

std::vector<std::string> extensions_of(const Device& device) {
  std::vector<std::string> names = device.info.extensions;
  names.emplace_back("cl_khr_icd");
  if (is_cuda(device.info)) names.emplace_back("cl_nv_device_attribute_query");  // libraries tune by it
  if (!device.has_concurrent_sub_groups()) std::erase(names, "cl_khr_subgroups");
  return names;
}

template <class Names>
std::vector<cl_name_version> with_version(const Names& names, const std::string& prefix, cl_version version) {
  std::vector<cl_name_version> named;
  for (const auto& name : names) named.push_back(name_version(prefix + name, version));
  return named;
}

std::vector<cl_name_version> language_versions() {
  std::vector<cl_name_version> versions;
  for (const cl_version version : {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0),
                                   CL_MAKE_VERSION(1, 2, 0), CL_MAKE_VERSION(3, 0, 0)})
    versions.push_back(name_version("OpenCL C", version));
  return versions;
}

// That of PCI, as other drivers give it.
cl_uint vendor_id(std::string_view vendor) {
  constexpr std::pair<std::string_view, cl_uint> kVendors[] = {
      {"NVIDIA", 0x10DE}, {"AMD", 0x1022}, {"Intel", 0x8086}, {"ARM", 0x13B5}};
  for (const auto& [name, id] : kVendors) {
    if (vendor.find(name) != std::string_view::npos) return id;
  }
  return 0;
}

void answer_nvidia(const DeviceInfo& info, cl_device_info name, const Answer& answer) {
  const auto detail = [&](std::string_view key) -> const std::string& {
    const auto found = std::ranges::find(info.details, key, &std::pair<std::string, std::string>::first);
    require(is_cuda(info) && found != info.details.end(), CL_INVALID_VALUE);
    return found->second;
  };
  const std::string& capability = detail("compute_capability");
  const auto pci_field = [&](std::size_t start) {
    return std::stoi(info.pci_address.substr(start), nullptr, 16);
  };
  switch (name) {
      // clang-format off
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return answer.as<cl_uint>(std::stoi(capability));
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return answer.as<cl_uint>(std::stoi(capability.substr(capability.find('.') + 1)));
    case CL_DEVICE_REGISTERS_PER_BLOCK_NV:      return answer.as<cl_uint>(std::stoi(detail("registers_per_group")));
    case CL_DEVICE_WARP_SIZE_NV:                return answer.as<cl_uint>(info.warp_width);
    case CL_DEVICE_GPU_OVERLAP_NV:              return answer.flag(detail("copy_engines") != "0");
    case kNvidiaCopyEngines:                    return answer.as<cl_uint>(std::stoi(detail("copy_engines")));
    case kNvidiaPciDomain:                      return answer.as<cl_uint>(pci_field(0));
    case kNvidiaPciBus:                         return answer.as<cl_uint>(pci_field(info.pci_address.find(':') + 1));
    case kNvidiaPciSlot:                        return answer.as<cl_uint>(pci_field(info.pci_address.rfind(':') + 1));
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV:      return answer.flag(detail("watchdog") == "yes");
    case CL_DEVICE_INTEGRATED_MEMORY_NV:        return answer.flag(detail("integrated") == "yes");
    default:                                    throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace

void api::clGetDeviceInfo(cl_device_id handle, cl_device_info name, std::size_t room, void* value,
                          std::size_t* size) {
  const Device& device = *Device::find(handle);
  const DeviceInfo& info = device.info;
  const Answer answer{room, value, size};
  const auto lanes_of = [&](unsigned bytes) {
    return is_cuda(info) ? 1 : std::clamp(info.vector_bytes / bytes, 1U, 16U);
  };
  const bool has_ecc =
      std::ranges::count(info.details, std::pair<std::string, std::string>("ecc", "yes")) != 0;
  switch (name) {
      // clang-format off
    // What it is. The host is two devices, so their names say which.
    case CL_DEVICE_NAME:                      return answer.text(is_cuda(info) ? info.name : fmt::format("{} ({})", info.name, info.id));
    case CL_DEVICE_TYPE:                      return answer.as<cl_device_type>(device.type);
    case CL_DEVICE_VENDOR:                    return answer.text(info.vendor);
    case CL_DEVICE_VENDOR_ID:                 return answer.as<cl_uint>(vendor_id(info.vendor));
    case CL_DEVICE_PLATFORM:                  return answer.as<cl_platform_id>(platform_handle());
    case CL_DEVICE_PROFILE:                   return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:                   return answer.text("OpenCL 3.0 polykern " + info.id);
    case CL_DEVICE_NUMERIC_VERSION:           return answer.as<cl_version>(kOpenClVersion);
    case CL_DRIVER_VERSION:                   return answer.text(std::string(version()));
    case CL_DEVICE_OPENCL_C_VERSION:          return answer.text("OpenCL C 1.2 polykern");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:     return answer.list(language_versions());
    case CL_DEVICE_OPENCL_C_FEATURES:         return answer.list(with_version(kLanguageFeatures, "__opencl_c_", kOpenClVersion));
    case CL_DEVICE_EXTENSIONS:                return answer.text(fmt::to_string(fmt::join(extensions_of(device), " ")));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:   return answer.list(with_version(extensions_of(device), "", CL_MAKE_VERSION(1, 0, 0)));
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return answer.text("v0000-01-01-00");  // none
    case CL_DEVICE_REFERENCE_COUNT:           return answer.as<cl_uint>(1);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return answer.flag(true);

    // Execution.
    case CL_DEVICE_MAX_COMPUTE_UNITS:         return answer.as<cl_uint>(info.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:       return answer.as<cl_uint>(info.clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:  return answer.as<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:       return answer.list(info.max_group_extents);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:       return answer.as<std::size_t>(info.max_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.as<std::size_t>(info.warp_width);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:        return answer.as<cl_uint>(info.max_group_size / info.warp_width);
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return answer.flag(device.has_concurrent_sub_groups());
    case CL_DEVICE_EXECUTION_CAPABILITIES:    return answer.as<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:  return answer.as<cl_command_queue_properties>(kQueueProperties);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return answer.as<std::size_t>(is_cuda(info) ? 500 : 1);
    case CL_DEVICE_MAX_PARAMETER_SIZE:        return answer.as<std::size_t>(2048);
    case CL_DEVICE_PRINTF_BUFFER_SIZE:        return answer.as<std::size_t>(kMebibyte);
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return answer.flag(true);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return answer.as<cl_device_atomic_capabilities>(kAtomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return answer.as<cl_device_atomic_capabilities>(kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);

    // Arithmetic. Scalars are preferred on the host too, where the loop over work-items is vectorized.
    case CL_DEVICE_HALF_FP_CONFIG:            return answer.as<cl_device_fp_config>(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
    case CL_DEVICE_SINGLE_FP_CONFIG:          return answer.as<cl_device_fp_config>(kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG:          return answer.as<cl_device_fp_config>(kIeee);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:  return answer.as<cl_uint>(1);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:  return answer.as<cl_uint>(lanes_of(1));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return answer.as<cl_uint>(lanes_of(2));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return answer.as<cl_uint>(lanes_of(4));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return answer.as<cl_uint>(lanes_of(8));

    // Memory.
    case CL_DEVICE_ADDRESS_BITS:              return answer.as<cl_uint>(64);
    case CL_DEVICE_GLOBAL_MEM_SIZE:           return answer.as<cl_ulong>(device.engine.memory_limit());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:        return answer.as<cl_ulong>(device.largest_buffer());
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:     return answer.as<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:     return answer.as<cl_ulong>(info.cache_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return answer.as<cl_uint>(is_cuda(info) ? 128 : 64);
    case CL_DEVICE_LOCAL_MEM_TYPE:            return answer.as<cl_device_local_mem_type>(is_cuda(info) ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_LOCAL_MEM_SIZE:            return answer.as<cl_ulong>(info.local_memory_bytes);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:  return answer.as<cl_ulong>(std::min(info.constant_memory_bytes, 16 * kMebibyte));
    case CL_DEVICE_MAX_CONSTANT_ARGS:         return answer.as<cl_uint>(64);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return answer.as<std::size_t>(kMebibyte);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:       return answer.as<cl_uint>(8 * info.alignment_bytes);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:  return answer.as<cl_uint>(sizeof(cl_long16));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:       return answer.flag(info.unified_memory);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:  return answer.flag(has_ecc);

    // Images.
    case CL_DEVICE_IMAGE_SUPPORT:             return answer.flag(true);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:        return answer.as<std::size_t>(kLongestImageSide);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:      return answer.as<std::size_t>(kLongestVolumeSide);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:     return answer.as<std::size_t>(kLongestImageBuffer);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:       return answer.as<cl_uint>(128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return answer.as<cl_uint>(64);
    case CL_DEVICE_MAX_SAMPLERS:              return answer.as<cl_uint>(32);

    // What it lacks: sub-devices, SVM, pipes, queues on the device, SPIR-V, built-in kernels, non-uniform
    // work-groups, and 2-D images over buffers.
    case CL_DEVICE_PARENT_DEVICE:             return answer.as<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES:      return answer.as<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return answer.nothing();
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS:          return answer.text("");
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return answer.flag(false);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_SVM_CAPABILITIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: return answer.as<cl_bitfield>(0);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return answer.as<cl_uint>(0);

    default:                                  return answer_nvidia(info, name, answer);
      // clang-format on
  }
}

}  // namespace polykern::icd
