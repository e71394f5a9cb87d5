add_subdirectory(source)
add_subdirectory(cuda/mapping)
target_sources(polykern_internal PRIVATE
  core/allocator.cpp
  core/array.cpp
  core/compiler_options.cpp
  core/convert.cpp
  core/device.cpp
  core/device_info.cpp
  core/device_state.cpp
  core/dtype.cpp
  core/encoding.cpp
  core/launch.cpp
  core/launch_checks.cpp
  core/log.cpp
  core/pieces.cpp
  core/probe.cpp
  core/program.cpp
  core/program_cache.cpp
  core/ranking.cpp
  core/sizes.cpp
  core/staging.cpp
  core/stopwatch.cpp
  core/storage.cpp
  core/text.cpp
  core/trace.cpp
  core/tuning.cpp
  core/tuning_json.cpp
  core/user_source.cpp
  core/worker.cpp
  cpu/discovery.cpp
  cpu/parallel.cpp
  cpu/threads.cpp
  cpu/vectors.cpp
  interop.cpp
  opencl/api.cpp
  opencl/build_log.cpp
  opencl/compiler.cpp
  opencl/details.cpp
  opencl/discovery.cpp
  opencl/images.cpp
  opencl/memory.cpp
  opencl/queue.cpp
  opencl/registry.cpp
  os/files.cpp
  os/hardware.cpp
  os/installation.cpp
  os/interrupt.cpp
  os/library.cpp
  os/lifetime.cpp
  os/pages.cpp
  os/process.cpp
  os/system.cpp
  os/threads.cpp
  runtime.cpp)
target_compile_definitions(polykern_internal PRIVATE POLYKERN_VERSION="${PROJECT_VERSION}")

if(POLYKERN_CUDA AND CUDAToolkit_FOUND)
  target_sources(polykern_internal PRIVATE
    cuda/api.cpp
    cuda/compiler.cpp
    cuda/discovery.cpp
    cuda/image.cpp
    cuda/memory.cpp
    cuda/nvrtc.cpp
    cuda/nvrtc_library.cpp
    cuda/queue.cpp)
  target_include_directories(polykern_internal SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
else()
  target_sources(polykern_internal PRIVATE cuda/absent.cpp)
endif()

target_include_directories(polykern_internal SYSTEM PRIVATE ${POLYKERN_XXHASH_INCLUDE_DIR} ${POLYKERN_OPENCL_INCLUDE_DIR})
# Each of Highway's targets is another copy of every host kernel to compile. SSSE3 has SSE4's width and serves its CPUs too.
# The fractal formulas keep vectors in structs, which vectors of unknown length cannot be in, so Arm gets NEON.
target_compile_definitions(polykern_internal PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(polykern_internal PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog PUBLIC hwy::hwy)
