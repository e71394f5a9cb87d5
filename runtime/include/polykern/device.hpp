#pragma once

#include <cstdint>
#include <filesystem>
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
