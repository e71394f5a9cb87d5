// A CUDA driver with one card that builds nothing and runs nothing: it refuses every module, and says which
// kind it got. Under the fault "launch-contexts=N" it takes them, and launches only with N contexts pushed.
#include <cuda.h>

#include <cstring>

#include "tests/fakes/fault.hpp"

using polykern::fake::is;
using polykern::fake::number;

[[gnu::constructor]] static void on_load() {
  if (is("abort-on-load")) std::abort();
}

static thread_local long pushed_contexts = 0;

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
  if (is("launch-contexts")) return CUDA_SUCCESS;
  if (is("out-of-memory")) return CUDA_ERROR_OUT_OF_MEMORY;
  return std::memcmp(image, "\177ELF", 4) == 0 ? CUDA_ERROR_INVALID_IMAGE
                                               : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext /*context*/) {
  ++pushed_contexts;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* /*context*/) {
  --pushed_contexts;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void**, void**) {
  static const long needed = number();
  return pushed_contexts == needed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuGetErrorName(CUresult code, const char** name) {
  *name = code == CUDA_ERROR_INVALID_IMAGE             ? "FAKE_GOT_MACHINE_CODE"
          : code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? "FAKE_GOT_PTX"
                                                       : "FAKE_ERROR";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char** meaning) { return cuGetErrorName(code, meaning); }
}
