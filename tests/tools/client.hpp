#pragma once

#include "tests/tools/desk.hpp"

// What the tests of `exec`, `profile` and `capture` share.
namespace polykern::test {

/// See tests/fakes/opencl_client.cpp.
constexpr const char* kClient = POLYKERN_BINARY_DIR "/polykern-opencl-client";

inline std::string first_opencl_device() {
  for (const Device& device : kernel_devices()) {
    if (device.info().backend == Backend::opencl) return device.info().id;
  }
  return kernel_devices().front().info().id;
}

/// `polykern COMMAND -d DEVICE -- CLIENT SCENES`, in the desk's folder.
inline Outcome with_client(const Desk& desk, const std::string& command, const std::string& scenes,
                           const std::string& device = first_opencl_device()) {
  Words program = core::words(scenes);
  program.insert(program.begin(), {"-d", device, "--", kClient});
  return desk(command, program);
}

/// The same for a shell script, in which $0 is the client.
inline Outcome with_script(const Desk& desk, const std::string& command, const std::string& script) {
  return desk(command, {"-d", first_opencl_device(), "--", "sh", "-c", script, kClient});
}

inline JsonValue json_in(const std::filesystem::path& file) {
  return read_json(contents_of(file), file.string());
}

}  // namespace polykern::test
