#include <fmt/core.h>

#include "runtime/opencl/driver.hpp"

namespace polykern::opencl {
namespace {

enum class Form { text, number, flag, arithmetic };

struct Detail {
  const char* name;
  cl_device_info key;
  Form form = Form::number;
  const char* extension = nullptr;
};

constexpr const char* kNvidia = "cl_nv_device_attribute_query";
constexpr const char* kAmd = "cl_amd_device_attribute_query";

constexpr Detail kDetails[] = {
    {"language_version", CL_DEVICE_OPENCL_C_VERSION, Form::text},
    {"profile", CL_DEVICE_PROFILE, Form::text},
    {"compiler", CL_DEVICE_COMPILER_AVAILABLE, Form::flag},
    {"address_bits", CL_DEVICE_ADDRESS_BITS},
    {"little_endian", CL_DEVICE_ENDIAN_LITTLE, Form::flag},
    {"ecc", CL_DEVICE_ERROR_CORRECTION_SUPPORT, Form::flag},
    {"cache_line_bytes", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE},
    {"max_constant_arguments", CL_DEVICE_MAX_CONSTANT_ARGS},
    {"max_argument_bytes", CL_DEVICE_MAX_PARAMETER_SIZE},
    {"printf_buffer_bytes", CL_DEVICE_PRINTF_BUFFER_SIZE},
    {"timer_resolution_ns", CL_DEVICE_PROFILING_TIMER_RESOLUTION},
    {"max_sub_devices", CL_DEVICE_PARTITION_MAX_SUB_DEVICES},
    {"f16_arithmetic", CL_DEVICE_HALF_FP_CONFIG, Form::arithmetic, "cl_khr_fp16"},
    {"f32_arithmetic", CL_DEVICE_SINGLE_FP_CONFIG, Form::arithmetic},
    {"f64_arithmetic", CL_DEVICE_DOUBLE_FP_CONFIG, Form::arithmetic, "cl_khr_fp64"},
    {"image2d_max_width", CL_DEVICE_IMAGE2D_MAX_WIDTH},
    {"image2d_max_height", CL_DEVICE_IMAGE2D_MAX_HEIGHT},
    {"image3d_max_width", CL_DEVICE_IMAGE3D_MAX_WIDTH},
    {"image3d_max_height", CL_DEVICE_IMAGE3D_MAX_HEIGHT},
    {"image3d_max_depth", CL_DEVICE_IMAGE3D_MAX_DEPTH},
    {"max_samplers", CL_DEVICE_MAX_SAMPLERS},
    {"registers_per_group", CL_DEVICE_REGISTERS_PER_BLOCK_NV, Form::number, kNvidia},
    {"watchdog", CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, Form::flag, kNvidia},
    {"integrated", CL_DEVICE_INTEGRATED_MEMORY_NV, Form::flag, kNvidia},
    {"board", CL_DEVICE_BOARD_NAME_AMD, Form::text, kAmd},
    {"simd_per_unit", CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, Form::number, kAmd}};

std::string arithmetic_features(cl_device_fp_config config) {
  constexpr std::pair<cl_device_fp_config, const char*> kFeatures[] = {
      {CL_FP_DENORM, "denormals"},
      {CL_FP_INF_NAN, "inf and nan"},
      {CL_FP_ROUND_TO_NEAREST, "round to nearest"},
      {CL_FP_ROUND_TO_ZERO, "round to zero"},
      {CL_FP_ROUND_TO_INF, "round to inf"},
      {CL_FP_FMA, "fma"},
      {CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, "exact division and sqrt"}};
  std::vector<std::string> names;
  for (const auto& [bit, name] : kFeatures) {
    if ((config & bit) != 0) names.emplace_back(name);
  }
  return core::joined(names);
}

// Empty if the driver does not answer.
std::string value_of(const cl::Device& device, const Detail& detail) {
  if (detail.form == Form::text) return query<std::string>(device, detail.key);
  std::size_t size = 0;
  if (clGetDeviceInfo(device(), detail.key, 0, nullptr, &size) != CL_SUCCESS) return {};
  const cl_ulong number =
      size == sizeof(cl_uint) ? query<cl_uint>(device, detail.key) : query<cl_ulong>(device, detail.key);
  if (detail.form == Form::flag) return number != 0 ? "yes" : "no";
  return detail.form == Form::number ? std::to_string(number) : arithmetic_features(number);
}

// The queries for char to double are consecutive.
std::string vector_widths(const cl::Device& device, cl_device_info of_char, cl_device_info of_half) {
  std::string text;
  for (const char* type : {"char", "short", "int", "long", "float", "double"})
    text += fmt::format("{} {}, ", type, query<cl_uint>(device, of_char++));
  return fmt::format("{}half {}", text, query<cl_uint>(device, of_half));
}

}  // namespace

void add_details(const cl::Device& device, DeviceInfo& info) {
  info.details = {
      {"platform_version", query<CL_PLATFORM_VERSION>(platform_of(device))},
      {"local_memory", query<CL_DEVICE_LOCAL_MEM_TYPE>(device) == CL_LOCAL ? "dedicated" : "part of global"},
      {"native_vectors",
       vector_widths(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)},
      {"preferred_vectors",
       vector_widths(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF)}};
  if (info.has_extension(kNvidia)) {
    info.details.emplace_back("compute_capability",
                              fmt::format("{}.{}", query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device),
                                          query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(device)));
  }
  for (const Detail& detail : kDetails) {
    if (detail.extension != nullptr && !info.has_extension(detail.extension)) continue;
    if (std::string value = value_of(device, detail); !value.empty())
      info.details.emplace_back(detail.name, std::move(value));
  }
}

}  // namespace polykern::opencl
