// Program objects. build.cpp compiles and links them.
#include "program.hpp"

#include <fmt/format.h>

#include <numeric>

#include "answer.hpp"

namespace polykern::icd {
namespace {

std::vector<std::string> binaries_of(const Program& program) {
  std::vector<std::string> binaries;
  for (std::size_t index = 0; index < program.devices.size(); ++index)
    binaries.push_back(program.build_on(index)->binary.serialized());
  return binaries;
}

void answer_binary_sizes(const Program& program, const Answer& answer) {
  std::vector<std::size_t> sizes;
  for (const std::string& binary : binaries_of(program)) sizes.push_back(binary.size());
  answer.list(sizes);
}

// Here the program gives the pointers, and null for a device that it does not want.
void answer_binaries(const Program& program, const Answer& answer) {
  const std::size_t list_bytes = program.devices.size() * sizeof(char*);
  require(answer.value == nullptr || answer.room >= list_bytes, CL_INVALID_VALUE);
  if (answer.size != nullptr) *answer.size = list_bytes;
  if (answer.value == nullptr) return;
  for (char** place = static_cast<char**>(answer.value); const std::string& binary : binaries_of(program)) {
    if (*place != nullptr) std::ranges::copy(binary, *place);
    ++place;
  }
}

}  // namespace

Executable::Executable(pk::Program linked, const std::vector<ProgramUnit>& units)
    : kernel_names(linked.kernel_names()),
      may_print(std::ranges::any_of(
          units, [](const ProgramUnit& unit) { return unit.text.find("printf") != std::string::npos; })),
      global_variable_bytes(linked.global_variable_bytes()),
      program_(std::move(linked)) {}

const Executable::Entry& Executable::entry(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = entries_.find(name); known != entries_.end()) return known->second;
  const pk::Kernel kernel = program_.kernel(name);
  return entries_.emplace(name, Entry{kernel, kernel.declaration()}).first->second;
}

std::size_t Program::index_of(cl_device_id device) const {
  const auto found = std::ranges::find(devices, device, &Device::handle);
  require(found != devices.end(), CL_INVALID_DEVICE);
  return found - devices.begin();
}

std::vector<std::size_t> Program::indices_of(cl_uint count, const cl_device_id* list) const {
  std::vector<std::size_t> indices(count == 0 ? devices.size() : 0);
  std::iota(indices.begin(), indices.end(), 0);
  for (const cl_device_id device : list_of(count, list)) indices.push_back(index_of(device));
  return indices;
}

std::shared_ptr<const Build> Program::build_on(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  return builds_.at(index) ? builds_[index] : std::make_shared<Build>();
}

void Program::set_binary(std::size_t index, Binary binary) {
  const std::scoped_lock lock(mutex_);
  builds_.at(index) = std::make_shared<Build>(Build{.binary = std::move(binary)});
}

bool Program::rebuild(const std::vector<std::size_t>& indices, const std::string& options,
                      const std::function<void(Build&, Device&)>& step) {
  {
    const std::scoped_lock lock(mutex_);
    const auto is_building = [&](std::size_t index) {
      return builds_[index] && builds_[index]->status == CL_BUILD_IN_PROGRESS;
    };
    require(kernel_count == 0 && std::ranges::none_of(indices, is_building), CL_INVALID_OPERATION);
    for (const std::size_t index : indices) {
      const Binary kept = source || !builds_[index] ? Binary() : builds_[index]->binary;
      builds_[index] =
          std::make_shared<Build>(Build{.status = CL_BUILD_IN_PROGRESS, .options = options, .binary = kept});
    }
  }
  bool all_built = true;
  for (const std::size_t index : indices) {
    Build build = *build_on(index);
    try {
      step(build, *devices[index]);
      build.status = CL_BUILD_SUCCESS;
    } catch (...) {
      build.log += current_failure().reason + '\n';
      build.status = CL_BUILD_ERROR;
      all_built = false;
    }
    const std::scoped_lock lock(mutex_);
    builds_[index] = std::make_shared<Build>(std::move(build));
  }
  return all_built;
}

std::shared_ptr<const Executable> Program::any_executable() const {
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (const auto build = build_on(index); build->executable) return build->executable;
  }
  throw Failure{CL_INVALID_PROGRAM_EXECUTABLE};
}

cl_program api::clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                          const std::size_t* lengths) {
  const auto context = Context::find(handle);
  require(count != 0 && strings != nullptr, CL_INVALID_VALUE);
  std::string source;
  for (cl_uint index = 0; index < count; ++index) {
    require(strings[index] != nullptr, CL_INVALID_VALUE);
    source += lengths != nullptr && lengths[index] != 0 ? std::string_view(strings[index], lengths[index])
                                                        : strings[index];
  }
  std::erase(source, '\0');  // programs often count a string's terminator
  return std::make_shared<Program>(context, context->devices, std::move(source))->publish();
}

cl_program api::clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* list,
                                          const std::size_t* lengths, const unsigned char** binaries,
                                          cl_int* statuses) {
  const auto context = Context::find(handle);
  require(count != 0, CL_INVALID_VALUE);
  std::vector<Device*> devices;
  for (const cl_device_id device : list_of(count, list)) devices.push_back(&context->member(device));
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
  const auto program = std::make_shared<Program>(context, devices);
  cl_int worst = CL_SUCCESS;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int status = CL_INVALID_VALUE;
    if (lengths[index] != 0 && binaries[index] != nullptr) {
      std::optional<Binary> binary =
          Binary::deserialized({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
      status = binary ? CL_SUCCESS : CL_INVALID_BINARY;
      if (binary) program->set_binary(index, std::move(*binary));
    }
    if (statuses != nullptr) statuses[index] = status;
    if (status != CL_SUCCESS) worst = status;
  }
  require(worst == CL_SUCCESS, worst);
  return program->publish();
}

cl_program api::clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id* list,
                                                  const char*) {
  const auto context = Context::find(handle);
  for (const cl_device_id device : list_of(count, list)) context->member(device);
  throw Failure{CL_INVALID_VALUE, "no device has built-in kernels"};
}

void api::clRetainProgram(cl_program program) { Program::retain(program); }
void api::clReleaseProgram(cl_program program) { Program::release(program); }

void api::clGetProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value,
                           std::size_t* size) {
  const auto program = Program::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_PROGRAM_REFERENCE_COUNT: return answer.as<cl_uint>(program->reference_count());
    case CL_PROGRAM_CONTEXT:         return answer.as<cl_context>(program->context->handle());
    case CL_PROGRAM_NUM_DEVICES:     return answer.as<cl_uint>(program->devices.size());
    case CL_PROGRAM_DEVICES:         return answer.list(handles_of(program->devices));
    case CL_PROGRAM_SOURCE:          return answer.text(program->source.value_or(""));
    case CL_PROGRAM_IL:              return answer.nothing();
    case CL_PROGRAM_BINARY_SIZES:    return answer_binary_sizes(*program, answer);
    case CL_PROGRAM_BINARIES:        return answer_binaries(*program, answer);
    case CL_PROGRAM_NUM_KERNELS:     return answer.as<std::size_t>(program->any_executable()->kernel_names.size());
    case CL_PROGRAM_KERNEL_NAMES:    return answer.text(fmt::to_string(fmt::join(program->any_executable()->kernel_names, ";")));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return answer.flag(false);
    default:                         throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                std::size_t room, void* value, std::size_t* size) {
  const auto program = Program::find(handle);
  const auto build = program->build_on(program->index_of(device));
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_PROGRAM_BUILD_STATUS:  return answer.as<cl_build_status>(build->status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer.text(build->options);
    case CL_PROGRAM_BUILD_LOG:     return answer.text(build->log);
    case CL_PROGRAM_BINARY_TYPE:   return answer.as<cl_program_binary_type>(build->binary.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return answer.as<std::size_t>(build->executable ? build->executable->global_variable_bytes : 0);
    default:                       throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
