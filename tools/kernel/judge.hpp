#pragma once

#include <map>
#include <polykern/compare.hpp>

#include "tools/kernel/trial.hpp"

namespace polykern::cli::kernel {

/// Holds outcomes against the reference: for each output its --expect, else the first outcome that it is
/// shown.
class Judge {
 public:
  /// Refuses bad flags and missing files at once.
  explicit Judge(Invocation& invocation);

  /// Sets the result's verification, and on a mismatch its status and message. Returns the differences, for
  /// JSON.
  io::List examine(Outcome& outcome, const std::string& label);
  /// What the references are, such as "right.npy, opencl:0".
  std::string references() const;

 private:
  struct Reference {
    AnyArray array;
    std::string origin;
    bool by_sum = false;
  };

  void adopt(const std::vector<Output>& outputs, const std::string& label);
  void warn_if_blank(const Output& output) const;

  Console& console_;
  Tolerance tolerance_;
  std::map<std::string, std::string> expected_files_;
  std::map<std::string, std::string> methods_;
  std::optional<std::vector<Reference>> references_;
};

}  // namespace polykern::cli::kernel
