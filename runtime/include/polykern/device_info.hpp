#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <polykern/export.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace polykern {

enum class Backend { opencl, cuda, openmp, serial };
enum class DeviceType { cpu, gpu, accelerator, other };

POLYKERN_API std::string_view name_of(Backend backend);
POLYKERN_API std::string_view name_of(DeviceType type);

/// What the devices of a back end can do. Ask this, rather than which back end it is.
struct Capabilities {
  bool builds_programs = false;  ///< Device::build takes OpenCL C.
  bool builds_cuda = false;      ///< It takes CUDA too, and kernels may have dynamic shared memory.
  bool has_buffers = false;      ///< Arrays are made resident in buffers, which count against a memory limit.
  bool is_asynchronous = false;  ///< A launch is queued, and returns before the work is done.
  bool runs_host_code = false;   ///< A routine's work is its C++ code, not its kernels.
  bool is_reference = false;     ///< It runs the plain definition on one thread, and is not meant to be fast.
};

/// A device's properties. A string is empty, and a number 0, where the driver does not report it.
struct POLYKERN_API DeviceInfo {
  std::string id;  ///< The selector that names it: "opencl:0", "cuda:1", "openmp" or "serial".
  std::string name;
  Backend backend = Backend::serial;
  DeviceType type = DeviceType::cpu;
  std::string vendor;
  std::string platform;
  std::string api_version;
  std::string driver_version;
  std::string architecture;  ///< "sm_90", "gfx90a", "xe-hpg", or a CPU's vector width, such as "simd256".
  std::string uuid;
  std::string pci_address;

  unsigned compute_units = 0;
  unsigned clock_mhz = 0;
  unsigned warp_width = 0;    ///< On Intel's GPUs, the narrowest of the widths that a kernel can have.
  unsigned vector_bytes = 0;  ///< The width of one native floating-point vector.

  std::uint64_t memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t constant_memory_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::size_t alignment_bytes = 0;
  bool unified_memory = false;

  std::size_t max_group_size = 0;
  std::array<std::size_t, 3> max_group_extents{};
  std::array<std::size_t, 3> max_groups{};

  bool f16 = false;
  bool f64 = false;
  bool f32_denormals = false;
  bool f32_exact_division = false;
  bool f32_fused_multiply_add = false;
  bool images = false;
  std::vector<std::string> extensions;
  /// Everything else that the driver reports, as names and values, such as {"ecc", "yes"}.
  std::vector<std::pair<std::string, std::string>> details;

  const Capabilities& capabilities() const;
  /// True for OpenCL and CUDA devices. `capabilities` answers the narrower questions.
  bool runs_kernels() const { return !capabilities().runs_host_code; }
  bool has_extension(std::string_view extension) const;
};

}  // namespace polykern
