#include "tests/support/required_variants.hpp"

#include <algorithm>

#include "runtime/core/emulators.hpp"

namespace polykern::test {
namespace {

enum Devices : unsigned {
  kSerial = 1,
  kOpenMp = 2,
  kPocl = 4,
  kOclgrind = 8,
  kNvidiaOpenCl = 16,
  kCuda = 32,
  kHopper = 64,
  kOthers = 128,
  kNvidia = kNvidiaOpenCl | kCuda,
  kKnownDrivers = kPocl | kOclgrind | kNvidia,
  kAll = 255
};

struct Requirement {
  std::string routine;  ///< Empty for all.
  std::string variant;
  unsigned devices;
  std::vector<std::string> only_for{};
};

const Requirement kRequirements[] = {{"", "plain", kAll},
                                     {"vector", "gpu", kKnownDrivers},
                                     {"vector", "cpu", kPocl | kOclgrind},
                                     {"vector", "simd", kOpenMp},
                                     {"arrays", "gpu", kKnownDrivers},
                                     {"arrays", "warp", kNvidia},
                                     {"arrays", "cpu", kPocl},
                                     {"arrays", "simd", kOpenMp},
                                     {"fractal", "gpu", kKnownDrivers},
                                     {"fractal", "cpu", kPocl | kOclgrind},
                                     {"fractal", "simd", kOpenMp},
                                     {"formula", "gpu", kKnownDrivers},
                                     {"formula", "cpu", kPocl | kOpenMp},
                                     {"formula", "interpreted", kSerial | kOpenMp},
                                     {"zoom", "cpu", kPocl | kOpenMp},
                                     {"flame", "gpu", kKnownDrivers, {"flame"}},
                                     {"flame", "cpu", kPocl | kOpenMp, {"flame"}},
                                     {"solid", "cpu", kPocl | kOpenMp},
                                     {"matmul", "gpu", kKnownDrivers},
                                     {"matmul", "cpu", kPocl},
                                     {"matmul", "simd", kOpenMp},
                                     {"matmul", "mma", kHopper, {"f64", "f16", "tf32", "tf32x3"}},
                                     {"matmul", "wgmma", kHopper, {"f16", "tf32", "tf32x3"}},
                                     {"matmul", "dmma", kHopper, {"exact"}},
                                     {"life", "gpu", kKnownDrivers},
                                     {"life", "warp", kNvidia},
                                     {"life", "cpu", kPocl},
                                     {"life", "simd", kOpenMp},
                                     {"sort", "gpu", kKnownDrivers},
                                     {"sort", "warp", kNvidia},
                                     {"sort", "chained", kNvidia},
                                     {"sort", "cpu", kPocl},
                                     {"sort", "radix", kOpenMp},
                                     {"knn", "gpu", kKnownDrivers, {"few"}},
                                     {"knn", "matrix", kKnownDrivers},
                                     {"knn", "tensor", kKnownDrivers},
                                     {"knn", "cpu", kPocl},
                                     {"knn", "simd", kOpenMp},
                                     {"sht", "gpu", kKnownDrivers},
                                     {"sht", "mma", kHopper, {"f64"}},
                                     {"sht", "cpu", kPocl},
                                     {"sht", "simd", kOpenMp}};

unsigned kind_of(const DeviceInfo& device) {
  if (!device.runs_kernels()) return device.backend == Backend::serial ? kSerial : kOpenMp;
  if (core::is_pocl(device)) return kPocl;
  if (core::is_oclgrind(device)) return kOclgrind;
  if (!device.architecture.starts_with("sm_")) return kOthers;
  const unsigned api = device.backend == Backend::cuda ? kCuda : kNvidiaOpenCl;
  return device.architecture == "sm_90" ? api | kHopper : api;
}

}  // namespace

std::vector<std::string> required_variants(const DeviceInfo& device, const std::string& routine,
                                           const std::vector<std::string>& traits) {
  std::vector<std::string> names;
  if (device.runs_kernels() && !device.f64 && std::ranges::count(traits, "f64") != 0) return names;
  for (const Requirement& row : kRequirements) {
    const bool suits_job =
        row.only_for.empty() || std::ranges::find_first_of(row.only_for, traits) != row.only_for.end();
    if ((row.routine.empty() || row.routine == routine) && (row.devices & kind_of(device)) != 0 && suits_job)
      names.push_back(row.variant);
  }
  return names;
}

}  // namespace polykern::test
