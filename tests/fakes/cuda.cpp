// A CUDA driver with one card that builds nothing and runs nothing: it refuses every module, and says which
// kind it got.
#include <cuda.h>

#include <cstring>

#include "tests/fakes/fault.hpp"

using polykern::fake::is;
using polykern::fake::number;

[[gnu::constructor]] static void on_load() {
  if (is("abort-on-load")) std::abort();
}

extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  if (is("crash-in-listing")) std::abort();
  if (is("hang-in-listing")) polykern::fake::hang();
  return is("driver-mismatch") ? CUDA_ERROR_SYSTEM_DRIVER_MISMATCH : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = is("driver") ? static_cast<int>(number()) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice /*device*/) {
  std::strncpy(name, "Fake Card", room);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const int capability = is("capability") ? static_cast<int>(number()) : 80;
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? capability / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? capability % 10
                                                                       : 1024;
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
  *bytes = std::size_t{1} << 30;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* image) {
  if (is("out-of-memory")) return CUDA_ERROR_OUT_OF_MEMORY;
  return std::memcmp(image, "\177ELF", 4) == 0 ? CUDA_ERROR_INVALID_IMAGE
                                               : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}

CUresult cuGetErrorName(CUresult code, const char** name) {
  *name = code == CUDA_ERROR_INVALID_IMAGE             ? "FAKE_GOT_MACHINE_CODE"
          : code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? "FAKE_GOT_PTX"
                                                       : "FAKE_ERROR";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char** meaning) { return cuGetErrorName(code, meaning); }
}
