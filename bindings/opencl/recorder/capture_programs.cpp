// The hooks of `capture` that follow a program from its source, or back to it.
#include "bindings/opencl/recorder/capturer.hpp"
#include "bindings/opencl/recorder/files.hpp"
#include "runtime/core/option_words.hpp"

namespace polykern::recording {
namespace {

namespace fs = std::filesystem;
using Origin = SeenProgram::Origin;
using ProgramCallback = void (*)(cl_program, void*);

void remember(cl_program program, SeenProgram seen, bool is_from_binary, std::uint64_t seed = 0) {
  if (program == nullptr) return;
  std::uint64_t hash = seed;
  for (const SeenUnit& unit : seen.units) {
    hash = hash_of(unit.options, hash_of(unit.source, hash));
    for (const auto& [path, text] : unit.headers) hash = hash_of(text, hash);
  }
  auto known =
      std::make_shared<const Capturer::Program>(Capturer::Program{std::move(seen), hash, is_from_binary});
  const std::scoped_lock lock(capturer->mutex);
  capturer->programs[program] = std::move(known);
}

std::vector<fs::path> search_path_of(const SeenUnit& unit) {
  std::vector<fs::path> folders{unit.folder};
  for (const std::string& folder : core::included_folders(unit.options))
    folders.push_back(unit.folder / fs::path(folder));
  return folders;
}

// The files may be gone by the time that the program ends. This keeps whatever an #include might mean, and
// leaves it to the real preprocessor to choose.
void keep_headers(const std::string& text, const fs::path& own_folder,
                  const std::vector<fs::path>& search_path, SeenUnit& unit) {
  for (std::size_t at = 0; (at = text.find("include", at)) != std::string::npos; ++at) {
    const std::size_t open = text.find_first_not_of(" \t", at + std::strlen("include"));
    if (open == std::string::npos || (text[open] != '"' && text[open] != '<')) continue;
    const std::string name = text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1);
    const auto keep_from = [&](const fs::path& folder) {
      const fs::path path = (folder / name).lexically_normal();
      if (unit.headers.contains(path)) return;
      if (const std::optional<std::string> header = read_whole(path))
        keep_headers(unit.headers[path] = *header, path.parent_path(), search_path, unit);
    };
    keep_from(own_folder);
    std::ranges::for_each(search_path, keep_from);
  }
}

std::string source_of(cl_program program) {
  return query_text(capturer->layer.next(program).clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

// Before the build, whose callback may already use the program.
void remember_source(cl_program program, const char* options, std::map<std::string, std::string> embedded) {
  if (known_program(program)->is_from_binary) return;
  std::error_code unknown;
  SeenUnit unit{source_of(program), options == nullptr ? "" : options, fs::current_path(unknown), embedded};
  if (unit.source.empty()) return;
  const std::vector<fs::path> search_path = search_path_of(unit);
  keep_headers(unit.source, unit.folder, search_path, unit);
  for (const auto& [path, text] : embedded) keep_headers(text, unit.folder, search_path, unit);
  remember(program, {Origin::source, {std::move(unit)}}, false);
}

cl_int follow_build(cl_program program, cl_uint device_count, const cl_device_id* devices,
                    const char* options, ProgramCallback notify, void* data) {
  const std::shared_ptr<const Capturer::Program> earlier = known_program(program);
  remember_source(program, options, {});
  const cl_int code =
      capturer->layer.next(program).clBuildProgram(program, device_count, devices, options, notify, data);
  if (code == CL_INVALID_OPERATION) {  // it has kernels, and stays as it was
    const std::scoped_lock lock(capturer->mutex);
    capturer->programs[program] = earlier;
  }
  return code;
}

cl_int follow_compile(cl_program program, cl_uint device_count, const cl_device_id* devices,
                      const char* options, cl_uint header_count, const cl_program* headers,
                      const char** header_names, ProgramCallback notify, void* data) {
  std::map<std::string, std::string> embedded;
  for (cl_uint index = 0; index < header_count && headers != nullptr && header_names != nullptr; ++index) {
    if (headers[index] == nullptr || header_names[index] == nullptr) continue;
    embedded.emplace((fs::path(kEmbeddedFolder) / header_names[index]).lexically_normal(),
                     source_of(headers[index]));
  }
  remember_source(program, options, std::move(embedded));
  return capturer->layer.next(program).clCompileProgram(program, device_count, devices, options, header_count,
                                                        headers, header_names, notify, data);
}

cl_program follow_link(cl_context context, cl_uint device_count, const cl_device_id* devices,
                       const char* options, cl_uint input_count, const cl_program* inputs,
                       ProgramCallback notify, void* data, cl_int* error) {
  SeenProgram linked{Origin::source};
  for (cl_uint index = 0; index < input_count && inputs != nullptr; ++index) {
    const std::shared_ptr<const Capturer::Program> input = known_program(inputs[index]);
    if (input->seen.origin != Origin::source) linked.origin = input->seen.origin;
    linked.units.insert(linked.units.end(), input->seen.units.begin(), input->seen.units.end());
  }
  const cl_program program = capturer->layer.next(context).clLinkProgram(
      context, device_count, devices, options, input_count, inputs, notify, data, error);
  remember(program, std::move(linked), false);
  return program;
}

fs::path source_file_for(std::uint64_t binary_hash) {
  return fs::path(capturer->request.sources) / std::to_string(binary_hash);
}

cl_int follow_binaries(cl_program program, cl_program_info name, std::size_t capacity, void* value,
                       std::size_t* size) {
  const auto get = capturer->layer.next(program).clGetProgramInfo;
  const cl_int code = get(program, name, capacity, value, size);
  if (code != CL_SUCCESS || name != CL_PROGRAM_BINARIES || value == nullptr) return code;
  const std::shared_ptr<const Capturer::Program> known = known_program(program);
  if (known->seen.origin != Origin::source) return code;
  const std::vector<std::size_t> sizes = query_list<std::size_t>(get, program, CL_PROGRAM_BINARY_SIZES);
  for (std::size_t index = 0; index < std::min(sizes.size(), capacity / sizeof(void*)); ++index) {
    const unsigned char* const binary = static_cast<unsigned char**>(value)[index];
    if (binary != nullptr && sizes[index] != 0)
      write_whole(source_file_for(hash_of_bytes(binary, sizes[index])), to_cbor(known->seen));
  }
  return code;
}

SeenProgram traced(std::uint64_t binary_hash) {
  try {
    return core::Json::from_cbor(read_whole(source_file_for(binary_hash)).value_or("")).get<SeenProgram>();
  } catch (const core::Json::exception&) {
    return {Origin::binary};
  }
}

cl_program trace_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                        const std::size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                        cl_int* error) {
  const cl_program program = capturer->layer.next(context).clCreateProgramWithBinary(
      context, count, devices, sizes, binaries, statuses, error);
  if (program == nullptr) return nullptr;
  const std::uint64_t hash = hash_of_bytes(binaries[0], sizes[0]);
  SeenProgram seen = traced(hash);
  const std::uint64_t seed = seen.origin == Origin::source ? 0 : hash;
  remember(program, std::move(seen), true, seed);
  return program;
}

// Forgets whichever program had the new one's handle.
template <auto kFunction, class... Arguments>
cl_program create_unknown(cl_context context, Arguments... arguments) {
  const cl_program program = (capturer->layer.next(context).*kFunction)(context, arguments...);
  remember(program, {}, false);
  return program;
}

}  // namespace

std::shared_ptr<const Capturer::Program> known_program(cl_program program) {
  const std::scoped_lock lock(capturer->mutex);
  const auto found = capturer->programs.find(program);
  return found == capturer->programs.end() ? std::make_shared<const Capturer::Program>() : found->second;
}

void add_program_hooks(cl_icd_dispatch& hooks) {
  hooks.clCreateProgramWithSource = create_unknown<&cl_icd_dispatch::clCreateProgramWithSource>;
  hooks.clCreateProgramWithIL = create_unknown<&cl_icd_dispatch::clCreateProgramWithIL>;
  hooks.clCreateProgramWithBuiltInKernels =
      create_unknown<&cl_icd_dispatch::clCreateProgramWithBuiltInKernels>;
  hooks.clCreateProgramWithBinary = trace_binary;
  hooks.clBuildProgram = follow_build;
  hooks.clCompileProgram = follow_compile;
  hooks.clLinkProgram = follow_link;
  hooks.clGetProgramInfo = follow_binaries;
}

}  // namespace polykern::recording
