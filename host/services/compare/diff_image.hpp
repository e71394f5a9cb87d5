#pragma once

#include <polykern/kernel_job.hpp>

#include "host/services/compare/difference.hpp"

namespace polykern::services {

/// Where one output differs from its reference, on any device: the first that differs and is a picture.
class DiffImage {
 public:
  /// It does nothing unless the job asks for one. Refuses at once a bad path, or one that the job uses.
  explicit DiffImage(const KernelJob& job = {});

  void add(const std::string& output, const AnyArray& actual, const AnyArray& expected,
           const Allowance& allowed);
  /// The reference in dim grey, with the pixels that differ in red. A notice tells of it, or why there is
  /// none. Returns the path, if it was saved.
  std::filesystem::path save(const Monitor& monitor) const;

 private:
  std::filesystem::path path_;
  std::string output_;
  AnyArray reference_;
  std::vector<bool> differs_;  // by pixel
  std::string why_none_ = "no output differs";
};

}  // namespace polykern::services
