#pragma once

#include "binary.hpp"
#include "context.hpp"

namespace polykern::icd {

/// A linked program on one device.
class Executable {
 public:
  struct Entry {
    pk::Kernel kernel;
    KernelDeclaration declaration;
  };

  Executable(pk::Program linked, const std::vector<ProgramUnit>& units);

  /// Libraries make a kernel object for each launch, so this is worked out once. Throws the library's errors.
  const Entry& entry(const std::string& name);

  const std::vector<std::string> kernel_names;
  const bool may_print;
  const std::size_t global_variable_bytes;

 private:
  pk::Program program_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

/// A program's state on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options{};
  std::string log{};
  Binary binary{};
  std::shared_ptr<Executable> executable{};
};

class Program : public Object<Program, cl_program, CL_INVALID_PROGRAM> {
 public:
  Program(std::shared_ptr<Context> owner, std::vector<Device*> members, std::optional<std::string> text = {})
      : context(std::move(owner)),
        devices(std::move(members)),
        source(std::move(text)),
        builds_(devices.size()) {}

  /// Throws CL_INVALID_DEVICE unless it is one of the program's.
  std::size_t index_of(cl_device_id device) const;
  /// Those in the list, or all for none.
  std::vector<std::size_t> indices_of(cl_uint count, const cl_device_id* list) const;

  std::shared_ptr<const Build> build_on(std::size_t index) const;
  void set_binary(std::size_t index, Binary binary);
  /// Gives `step` a new Build for each of these devices, with its old binary if there is no source. The
  /// library's errors go to its log. False if there was one. Throws CL_INVALID_OPERATION if the program has
  /// kernels, or is being built.
  bool rebuild(const std::vector<std::size_t>& indices, const std::string& options,
               const std::function<void(Build&, Device&)>& step);

  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if it has been built for no device.
  std::shared_ptr<const Executable> any_executable() const;

  const std::shared_ptr<Context> context;
  const std::vector<Device*> devices;
  const std::optional<std::string> source;
  std::atomic<int> kernel_count{0};

 private:
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<const Build>> builds_;  // by device; null for an untouched one
};

}  // namespace polykern::icd
