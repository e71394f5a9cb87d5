add_subdirectory(source)
target_sources(polykern_internal PRIVATE
  os/files.cpp
  os/library.cpp
  os/lifetime.cpp
  os/pages.cpp
  os/system.cpp
  core/allocator.cpp
  core/array.cpp
  core/convert.cpp
  core/device_info.cpp
  core/device_state.cpp
  core/dtype.cpp
  core/log.cpp
  core/program_cache.cpp
  core/sizes.cpp
  core/staging.cpp
  core/storage.cpp
  core/text.cpp
  core/trace.cpp
  core/tuning.cpp
  core/tuning_json.cpp)
target_include_directories(polykern_internal SYSTEM PRIVATE ${POLYKERN_XXHASH_INCLUDE_DIR})
target_link_libraries(polykern_internal PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
