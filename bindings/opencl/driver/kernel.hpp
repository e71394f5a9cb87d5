#pragma once

#include <variant>

#include "memory.hpp"
#include "program.hpp"

namespace polykern::icd {

using Parameter = KernelDeclaration::Parameter;

class Kernel : public Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  /// What clSetKernelArg last gave. A memory object is not kept alive by it.
  struct Setting {
    std::variant<std::monostate, Argument, std::weak_ptr<Memory>> value{};
    std::size_t local_bytes = 0;
  };

  Kernel(std::shared_ptr<Program> owner, std::string its_name);
  ~Kernel() { --program->kernel_count; }

  /// Null if the program has no executable for that device.
  const pk::Kernel* on(const Device& device) const;
  /// The device that a query is about. Null stands for the only one.
  const Device& device_for_query(cl_device_id handle) const;
  const KernelDeclaration& declaration() const { return built_.front().entry->declaration; }
  const Parameter& parameter(cl_uint index) const;
  /// Its own, and that of its arguments. The caller holds `mutex`.
  std::size_t local_bytes_on(const Device& device) const;

  const std::shared_ptr<Program> program;
  const std::string name;
  bool may_print = false;

  mutable SpinLock mutex;
  std::vector<Setting> settings;

 private:
  struct Built {
    const Device* device;
    std::shared_ptr<Executable> executable;
    const Executable::Entry* entry;
  };
  static std::vector<Built> find_on_each_device(const Program& program, const std::string& name);

  const std::vector<Built> built_;
};

}  // namespace polykern::icd
