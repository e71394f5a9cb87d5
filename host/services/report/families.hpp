#pragma once

#include <map>

#include "host/services/report/sizes.hpp"

namespace polykern::services {

/// The times of one case. Runs that repeat it, and agree, are pooled.
struct Measurement {
  Row row;  ///< The first of them.
  Samples kernel;
  Samples total;
};
/// `&Measurement::kernel` or `&Measurement::total`.
using Times = Samples Measurement::*;

/// One way to run a problem, on one device of one machine, over the sizes that it was measured at.
struct Curve {
  Row row;       ///< Any one of its results.
  Fields arm{};  ///< What tells it from the device's other curves, such as {"threads", 4}.
  std::map<double, Measurement> by_size{};

  const std::string& host() const { return row.run->machine.host; }
  const std::string& device() const { return row.result->device; }
  bool is_ours() const { return row.result->implementation == "polykern"; }
  bool is_on(std::string_view backend) const;
  bool is_on_gpu() const;
  /// Whether it is polykern's, on a device that has buffers of its own.
  bool moves_data() const { return is_ours() && !is_on("openmp") && !is_on("serial"); }
  /// Null if it was not measured at that size.
  const Measurement* at(double size) const;
};

/// Cases that differ only in size. One that has no size, such as a product of 8x16x32, stands alone, at size
/// 0.
struct Family {
  std::string workload;
  Fields parameters;
  bool is_own_kernel = false;  ///< From `compare`.
  std::string size_name{kWorkloadSize};
  std::string name{};       ///< For files: "matmul-f32".
  std::string subject{};    ///< For people: "matmul f32".
  std::vector<Row> rows{};  ///< Those with no time too.
  std::vector<Curve> curves{};

  /// The subject, with any size: "matmul f32, size 4096".
  std::string title(double size = 0) const;
  /// "size 4096", "n = 4096" or "4096 work-items".
  std::string describe_size(double size) const;
  /// Of any of its curves, smallest first.
  std::vector<double> sizes() const;
  /// The curves that were measured at that size, by kernel time.
  std::multimap<double, const Curve*> ranking_at(double size) const;
};

/// In order of first appearance, without the cases of sweeps. They point into `runs`.
std::vector<Family> families_of(const std::vector<Results>& runs);

/// Calls `visit(family, size, first, second)` for each two different curves that were measured at one size.
template <class Visit>
void for_each_pair(const std::vector<Family>& families, Visit visit) {
  for (const Family& family : families) {
    for (const double size : family.sizes()) {
      for (const Curve& first : family.curves) {
        for (const Curve& second : family.curves) {
          if (&first != &second && first.at(size) != nullptr && second.at(size) != nullptr)
            visit(family, size, first, second);
        }
      }
    }
  }
}

/// Lower-case letters, digits, hyphens and underscores, and not too many.
std::string as_file_name(std::string_view text);

}  // namespace polykern::services
