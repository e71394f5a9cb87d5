#pragma once

#include "runtime/core/driver.hpp"

namespace polykern::core {

/// A module that still has what its compiler said.
class ReportingModule : public Module {
 public:
  virtual std::string warnings() const = 0;
};

inline std::string warnings_of(const Module& module) {
  const auto* reporting = dynamic_cast<const ReportingModule*>(&module);
  return reporting == nullptr ? "" : reporting->warnings();
}

}  // namespace polykern::core
