#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <polykern/device_info.hpp>
#include <polykern/kernel.hpp>
#include <vector>

namespace polykern {

/// What has moved to and from a device, and what it has run, since it was first used.
struct Activity {
  std::uint64_t uploads = 0;
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloads = 0;
  std::uint64_t downloaded_bytes = 0;
  std::uint64_t launches = 0;
  std::uint64_t compilations = 0;  ///< Programs compiled from source, rather than found in the cache.
  double build_seconds = 0;        ///< Time spent compiling programs or loading them from the cache.
};

/// A source that is compiled apart from the rest of its program. It holds text, so it suits any device.
struct ProgramUnit {
  std::string text;  ///< With its includes expanded.
  std::string opencl_options{};
  std::string warnings{};
};

/// A handle to one device. It may outlive its Runtime, and threads may share it.
class POLYKERN_API Device {
 public:
  const DeviceInfo& info() const;
  Activity activity() const;
  /// The bytes that its buffers may take in all, and in one, under RuntimeOptions::memory_limit.
  std::size_t memory_limit() const;
  std::size_t largest_buffer() const;

  /// Builds a program, or finds it in the cache. OpenCL C builds on CUDA devices too.
  Program build(std::string_view source, const BuildOptions& options = {}) const;
  /// As `build`. A name that ends in .cu is CUDA, and `#include "..."` starts beside the file.
  Program build_file(const std::filesystem::path& path, const BuildOptions& options = {}) const;
  /// As `build_file`. The files are one program, in order.
  Program build_files(const std::vector<std::filesystem::path>& paths,
                      const BuildOptions& options = {}) const;
  /// Checks one unit of OpenCL C. `#include` looks among `headers`, by name, before it looks on disk. Throws
  /// UnsupportedError on an OpenCL device, whose driver has a linker of its own.
  ProgramUnit compile(std::string_view source, std::string_view opencl_options = {},
                      const std::map<std::string, std::string>& headers = {}) const;
  /// Builds the program of these units, in which one may use what another defines.
  Program link(const std::vector<ProgramUnit>& units) const;

  /// Writes as many bytes as the array has straight to this device, and returns when they have arrived.
  void upload(const AnyArray& to, std::span<const std::byte> from) const;
  /// These two are queued, as launches are. The arrays of a copy have one size, and must not overlap.
  Event copy(const AnyArray& to, const AnyArray& from) const;
  Event fill(const AnyArray& array, std::byte value) const;

  /// The point after everything queued so far, with its time.
  Event mark() const;
  /// Waits for everything launched so far.
  void finish() const;

  bool operator==(const Device& other) const = default;

 private:
  friend struct core::Internals;
  explicit Device(std::shared_ptr<core::DeviceState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::DeviceState> state_;
};

/// Devices that share one job. A single device converts to a team of one.
class POLYKERN_API Team {
 public:
  Team(Device device) : members_{std::move(device)} {}
  /// Throws InputError if the list is empty or names a device twice.
  explicit Team(std::vector<Device> members);

  const std::vector<Device>& members() const { return members_; }
  /// "cuda:0+opencl:0".
  std::string id() const;

 private:
  std::vector<Device> members_;
};

}  // namespace polykern
