#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/core/driver.hpp"
#include "runtime/source/branches.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::core {

class DeviceState;

/// A program built for one device, from the cache where possible.
class BuiltProgram {
 public:
  /// Without `signatures`, launches are checked only as far as the driver can.
  BuiltProgram(DeviceState& device, BuildRequest request,
               std::vector<source::KernelSignature> signatures = {});

  std::vector<std::string> kernel_names() const;
  std::size_t global_variable_bytes() const { return module_->global_variable_bytes(); }
  Entry& entry(const std::string& name);
  /// Null if it is not known.
  const source::KernelSignature* signature(std::string_view name) const;
  /// A kernel built again; see Entry::specialization_for.
  Entry& specialized(DeviceState& device, const Specialization& specialization);

 private:
  BuildRequest request_;
  std::vector<source::KernelSignature> signatures_;
  std::unique_ptr<Module> module_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Entry>> entries_;
  std::map<Specialization, std::unique_ptr<BuiltProgram>> specializations_;
};

class ProgramState {
 public:
  std::shared_ptr<DeviceState> device;
  std::shared_ptr<BuiltProgram> program;
};

class KernelState {
 public:
  std::shared_ptr<DeviceState> device;
  std::shared_ptr<BuiltProgram> program;
  Entry* entry;
  const source::KernelSignature* signature;
};

/// Builds the probe as the request would be built, and tells which of its kernels exist. Nothing if it does
/// not build.
std::optional<source::Branches> branches_taken(DeviceState& device, const BuildRequest& request,
                                               const source::BranchProbe& probe);

}  // namespace polykern::core
