// Compiling, linking and building. Each is done when its call returns, and its callback has been called.
#include <polykern/error.hpp>

#include "options.hpp"
#include "program.hpp"

namespace polykern::icd {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);
using Headers = std::map<std::string, std::string>;

void compile(Build& build, Device& device, const std::string& source, const Options& options,
             const Headers& headers) {
  // The macros must agree with what the device reports.
  const std::string as_reported = device.has_concurrent_sub_groups() ? "" : " -Ucl_khr_subgroups";
  ProgramUnit unit =
      device.engine.compile(source, "-D__OPENCL_VERSION__=300" + as_reported + ' ' + options.text, headers);
  if (!options.has("-w")) build.log = unit.warnings;
  if (options.has("-Werror") && !build.log.empty())
    throw BuildError("error: with -Werror, a warning is an error");
  build.binary = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {std::move(unit)}};
}

void link(Build& build, Device& device, Binary binary) {
  build.executable = std::make_shared<Executable>(device.engine.link(binary.units), binary.units);
  build.binary = {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, std::move(binary.units)};
}

// Empty if no input has been compiled for the device, which is then left out.
std::vector<ProgramUnit> units_to_link(std::span<const cl_program> inputs, const Device& device) {
  std::vector<ProgramUnit> units;
  std::size_t compiled = 0;
  for (const cl_program handle : inputs) {
    const auto input = Program::find(handle);
    if (std::ranges::count(input->devices, &device) == 0) continue;
    const auto build = input->build_on(input->index_of(device.handle()));
    require(build->status != CL_BUILD_IN_PROGRESS && build->binary.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            CL_INVALID_OPERATION);
    compiled += build->binary.units.empty() ? 0 : 1;
    std::ranges::copy(build->binary.units, std::back_inserter(units));
  }
  require(compiled == 0 || compiled == inputs.size(), CL_INVALID_OPERATION);
  return units;
}

}  // namespace

void api::clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* list, const char* given,
                         BuildCallback callback, void* user_data) {
  const auto program = Program::find(handle);
  require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE);
  const Options options(given);
  const bool has_valid_options = options.suit_compiler();
  const bool is_built =
      program->rebuild(program->indices_of(count, list), options.text, [&](Build& build, Device& device) {
        if (!has_valid_options)
          throw InputError("error: these are not all options of OpenCL C: " + options.text);
        if (program->source) compile(build, device, *program->source, options, {});
        if (build.binary.units.empty()) throw InputError("error: the program has no binary for this device");
        link(build, device, program->source ? std::exchange(build.binary, {}) : build.binary);
      });
  require(has_valid_options, CL_INVALID_BUILD_OPTIONS);
  if (callback != nullptr) callback(handle, user_data);
  require(is_built, CL_BUILD_PROGRAM_FAILURE);
}

void api::clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* list, const char* given,
                           cl_uint header_count, const cl_program* header_programs, const char** header_names,
                           BuildCallback callback, void* user_data) {
  const auto program = Program::find(handle);
  require((callback != nullptr || user_data == nullptr) && (header_count == 0) == (header_names == nullptr),
          CL_INVALID_VALUE);
  Headers headers;
  for (const cl_program header : list_of(header_count, header_programs)) {
    const char* const name = *header_names++;
    require(name != nullptr, CL_INVALID_VALUE);
    headers.emplace(name, Program::find(header)->source.value_or(""));  // the first of a name wins
  }
  const std::vector<std::size_t> indices = program->indices_of(count, list);
  const Options options(given);
  require(program->source.has_value(), CL_INVALID_OPERATION);
  require(options.suit_compiler(), CL_INVALID_COMPILER_OPTIONS);
  const bool is_compiled = program->rebuild(indices, options.text, [&](Build& build, Device& device) {
    compile(build, device, *program->source, options, headers);
  });
  if (callback != nullptr) callback(handle, user_data);
  require(is_compiled, CL_COMPILE_PROGRAM_FAILURE);
}

cl_program api::clLinkProgram(cl_context handle, cl_uint count, const cl_device_id* list, const char* given,
                              cl_uint input_count, const cl_program* inputs, BuildCallback callback,
                              void* user_data) {
  const auto context = Context::find(handle);
  require((callback != nullptr || user_data == nullptr) && input_count != 0, CL_INVALID_VALUE);
  std::vector<Device*> devices = count == 0 ? context->devices : std::vector<Device*>();
  for (const cl_device_id device : list_of(count, list)) devices.push_back(&context->member(device));
  const Options options(given);
  require(options.suit_linker(), CL_INVALID_LINKER_OPTIONS);

  const auto program = std::make_shared<Program>(context, devices);
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    std::vector<ProgramUnit> units = units_to_link(list_of(input_count, inputs), *devices[index]);
    if (units.empty()) continue;
    program->set_binary(index, {CL_PROGRAM_BINARY_TYPE_LIBRARY, std::move(units)});
    indices.push_back(index);
  }
  require(!indices.empty(), CL_INVALID_OPERATION);
  const bool is_linked = program->rebuild(indices, options.text, [&](Build& build, Device& device) {
    if (!options.has("-create-library")) link(build, device, std::exchange(build.binary, {}));
  });
  const cl_program result = program->publish();
  if (callback != nullptr) callback(result, user_data);
  if (!is_linked) throw Failure{.code = CL_LINK_PROGRAM_FAILURE, .result = result};
  return result;
}

}  // namespace polykern::icd
