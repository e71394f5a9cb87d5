#pragma once

#include "host/services/report/legend.hpp"

// Sentences about who is quickest, which claim no difference that lies within the noise.
namespace polykern::services {

/// So many families get findings of their own at the top of a report, and more get one that counts them.
constexpr int kFewFamilies = 3;

/// Which curve is quickest at the family's largest size, and by how much.
std::vector<std::string> describe_lead(const Family& family, const Legend& legend);
/// How the quickest curve's gain over `baseline` changes with size. Nothing if it is level at both ends.
std::vector<std::string> describe_growth(const Family& family, const Curve& baseline, const Legend& legend);
/// What transfers add at the largest size, for the quickest curve to which they add a tenth or more.
std::vector<std::string> describe_transfers(const Family& family, const Legend& legend);
/// Which curve is quickest in how many families.
std::string describe_leads(const std::vector<Family>& families, const Legend& legend);
/// Each peer against polykern on the same device.
std::vector<std::string> describe_peers(const std::vector<Family>& families, const Legend& legend);
/// The results that are wrong, and those that failed.
std::vector<std::string> describe_failures(const std::vector<Results>& runs, const Legend& legend);

}  // namespace polykern::services
