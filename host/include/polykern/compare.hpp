#pragma once

#include <functional>
#include <optional>
#include <polykern/device.hpp>

namespace polykern {

/// A float agrees if it is within `relative * |expected| + absolute`. Integers and structs must be equal.
struct Tolerance {
  std::optional<double> relative{};  ///< By default 1e-5; 1e-12 for f64, and 2e-3 for f16.
  std::optional<double> absolute{};  ///< By default `relative` times the largest finite expected value.
};

/// A complex number counts as two elements, and a struct as its bytes.
struct Difference {
  struct Element {
    std::size_t index = 0;
    long double actual = 0;
    long double expected = 0;
    double ulps = 0;  ///< Representable values between the two; infinite if one is NaN.
  };

  std::size_t count = 0;  ///< Of the elements that disagree. Two NaNs agree.
  Element first;
  Element worst;
};

/// Throws InputError unless the two have one type and size.
POLYKERN_API Difference difference(const AnyArray& actual, const AnyArray& expected,
                                   const Tolerance& tolerance = {});

/// How one device did. Times are medians, and 0 unless it agrees.
struct Trial {
  Device device;
  std::string error;                    ///< Why it did not run; empty if it did.
  std::vector<Difference> differences;  ///< From the reference, for each output.
  bool agrees = false;
  double build_seconds = 0;
  double kernel_seconds = 0;  ///< All its launches, by the device's clock.
  double kernel_noise = 0;    ///< As a fraction of that.
  double total_seconds = 0;   ///< The call, less its builds, and bringing its outputs to the host.
};

struct CompareOptions {
  std::vector<AnyArray> expected{};  ///< The right outputs. By default those of the first device that runs.
  Tolerance tolerance{};
  double seconds = 0.5;  ///< The most to spend timing each device.
};

/// Checks and times any work on each device. `work` is called many times, and must start from the same inputs
/// each time. A device's failure goes in its trial; InputError, Cancelled and the caller's own exceptions
/// pass through.
POLYKERN_API std::vector<Trial> compare(const std::vector<Device>& devices,
                                        const std::function<std::vector<AnyArray>(const Device&)>& work,
                                        const CompareOptions& options = {});

}  // namespace polykern
