#pragma once

#include "host/services/plot/style.hpp"
#include "host/services/report/families.hpp"

namespace polykern::services {

/// What each device is called and how it is drawn, which is the same in every chart of a report.
class Legend {
 public:
  explicit Legend(const std::vector<Results>& runs);

  /// `name`, with the machine's if there are several.
  std::string on_host(const std::string& host, const std::string& name) const;
  /// "CUDA". Where the machine has several: "OpenCL GPU" if the type tells it from the others, or "cuda:1".
  std::string name_of(const std::string& host, const std::string& device) const;
  /// With its arm, as in "OpenMP threads=4". A peer goes by its own name.
  std::string name_of(const Curve& curve) const;
  /// "OpenCL, CUDA: NVIDIA H100."
  std::string describe_hardware(const std::vector<Family>& families) const;

  plot::Look look_of(const std::string& host, const std::string& device) const;
  /// One for each curve, in its device's colour. No two look alike in grey, until the markers run out.
  std::vector<plot::Look> looks_of(const std::vector<Curve>& curves) const;

 private:
  using Place = std::pair<std::string, std::string>;  // a host, and a device of it

  std::string short_name(const std::string& host, const std::string& device) const;

  std::map<Place, std::size_t> styles_;
  std::map<Place, std::string> types_;
  std::multimap<Place, std::string> peer_devices_;  // by host and peer
};

/// Changes the marker, the fill and the dashes of `look` until none of `taken` has the same.
plot::Look apart_from(const std::vector<plot::Look>& taken, plot::Look look);
/// Each of its settings after a space: " tiled.cl TILE=8".
std::string describe_arm(const Curve& curve);
/// "cuBLAS" for "cublas".
std::string proper_name(const std::string& name);

}  // namespace polykern::services
