// The hooks of `profile` for programs.
#include <algorithm>

#include "bindings/opencl/recorder/profiler.hpp"

namespace polykern::recording {
namespace {

using BuildCallback = void (*)(cl_program, void*);

// "blur", or "blur and 2 more".
std::string label_of(cl_program program) {
  const std::string names =
      query_text(profiler->layer.next(program).clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  if (names.empty()) return "(no kernels)";
  const auto others = std::ranges::count(names, ';');
  return names.substr(0, names.find(';')) + (others == 0 ? "" : " and " + std::to_string(others) + " more");
}

std::uint64_t source_hash(cl_program program, std::uint64_t seed) {
  const std::string source =
      query_text(profiler->layer.next(program).clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  return source.empty() ? 0 : hash_of(source, seed);
}

void add_build(Record record, cl_program program, cl_uint device_count, const cl_device_id* devices,
               const std::string& label) {
  std::vector<cl_device_id> targets(devices, devices + device_count);
  if (targets.empty())
    targets =
        query_list<cl_device_id>(profiler->layer.next(program).clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  if (record.contents != 0)
    record.contents = hash_of_bytes(targets.data(), targets.size() * sizeof(cl_device_id), record.contents);
  record.device = targets.empty() ? 0 : profiler->index_of(targets.front());
  record.name = profiler->index_of(label);
  profiler->add_call(record);
}

cl_int time_build(cl_program program, cl_uint device_count, const cl_device_id* devices, const char* options,
                  BuildCallback notify, void* data) {
  const cl_icd_dispatch& driver = profiler->layer.next(program);
  driver.clRetainProgram(program);  // the callback may release it
  Record record{.activity = Activity::build, .called = now()};
  const cl_int code = driver.clBuildProgram(program, device_count, devices, options, notify, data);
  record.returned = now();
  if (code == CL_SUCCESS) {
    record.contents = source_hash(program, hash_of(options == nullptr ? "" : options));
    add_build(record, program, device_count, devices,
              label_of(program) + (record.contents == 0 ? " (from a binary)" : ""));
  } else if (code == CL_BUILD_PROGRAM_FAILURE) {
    add_build(record, program, device_count, devices, "(failed)");
  }
  driver.clReleaseProgram(program);
  return code;
}

cl_int time_compile(cl_program program, cl_uint device_count, const cl_device_id* devices,
                    const char* options, cl_uint header_count, const cl_program* headers,
                    const char** header_names, BuildCallback notify, void* data) {
  const cl_icd_dispatch& driver = profiler->layer.next(program);
  driver.clRetainProgram(program);
  Record record{.activity = Activity::build, .called = now()};
  const cl_int code = driver.clCompileProgram(program, device_count, devices, options, header_count, headers,
                                              header_names, notify, data);
  record.returned = now();
  if (code == CL_SUCCESS) {
    std::uint64_t seed = hash_of(options == nullptr ? "" : options, hash_of("compile"));
    for (cl_uint index = 0; index < header_count; ++index) seed = source_hash(headers[index], seed);
    record.contents = source_hash(program, seed);
    add_build(record, program, device_count, devices, "(compiled apart)");
  }
  driver.clReleaseProgram(program);
  return code;
}

cl_program time_link(cl_context context, cl_uint device_count, const cl_device_id* devices,
                     const char* options, cl_uint input_count, const cl_program* inputs, BuildCallback notify,
                     void* data, cl_int* error) {
  Record record{.activity = Activity::build, .called = now()};
  const cl_program program = profiler->layer.next(context).clLinkProgram(
      context, device_count, devices, options, input_count, inputs, notify, data, error);
  record.returned = now();
  if (program != nullptr) add_build(record, program, device_count, devices, label_of(program) + " (linked)");
  return program;
}

}  // namespace

void add_build_hooks(cl_icd_dispatch& hooks) {
  hooks.clBuildProgram = time_build;
  hooks.clCompileProgram = time_compile;
  hooks.clLinkProgram = time_link;
}

}  // namespace polykern::recording
