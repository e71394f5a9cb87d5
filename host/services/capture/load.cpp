// A saved launch as a KernelJob. Nothing in the folder is trusted to be whole, or to name only its own files.
#include <fmt/format.h>

#include "host/services/capture/index.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace services {
namespace {

[[noreturn]] void refuse_damaged(const std::filesystem::path& file, std::string_view why) {
  throw InputError(fmt::format("{} is damaged: {}", file.string(), why));
}

// A pipe would hang its reader, and a link could lead anywhere.
void require_plain_file(const std::filesystem::path& file) {
  std::error_code unknown;
  const std::filesystem::file_status status = std::filesystem::symlink_status(file, unknown);
  if (!std::filesystem::exists(status)) throw InputError(fmt::format("{} is missing", file.string()));
  if (!std::filesystem::is_regular_file(status)) refuse_damaged(file, "it is not a plain file");
}

std::filesystem::path beside(const std::filesystem::path& index, const std::string& name) {
  if (name.empty() || name == "." || name == ".." || name.find_first_of(std::string("/\0", 2)) != name.npos)
    refuse_damaged(index, fmt::format("\"{}\" is not a name in its folder", name));
  std::filesystem::path path = index.parent_path() / name;
  if (std::error_code unknown; std::filesystem::is_symlink(path, unknown))
    refuse_damaged(path, "it is a link");
  return path;
}

template <class Read>
auto read_index(const std::filesystem::path& file, Read read) {
  constexpr std::size_t kLargestIndex = 64 * core::kMiB;
  require_plain_file(file);
  const core::Json json = core::parse_json(os::read_file(file, kLargestIndex), file.string());
  try {
    if (json.at("schema").get<double>() <= kCaptureSchema) return read(json);
  } catch (const core::Json::exception& error) {
    refuse_damaged(file, error.what());
  }
  core::refuse_schema(file.string(), json.at("schema"), kCaptureSchema);
}

class LaunchReader {
 public:
  explicit LaunchReader(const std::filesystem::path& folder)
      : file_(folder / kLaunchIndex), index_(read_index(file_, [](const core::Json& json) {
          for (const char* required : {"kernel", "source", "defines", "options", "global", "arguments"})
            json.at(required);
          return json.get<LaunchIndex>();
        })) {}

  const std::string& kernel() const { return index_.kernel; }

  SavedLaunch read() const {
    const std::size_t axes = index_.global.size();
    if (axes < 1 || axes > 3 || (!index_.local.empty() && index_.local.size() != axes) ||
        (!index_.offset.empty() && index_.offset.size() != axes))
      refuse_damaged(file_, "its global, local and offset need the same one to three axes");
    for (const auto* sizes : {&index_.global, &index_.local, &index_.offset}) {
      if (std::ranges::any_of(*sizes, [](std::uint64_t size) { return size > INT64_MAX; }))
        refuse_damaged(file_, "its range has a negative number");
    }
    const auto text_of = [](const auto& sizes) { return fmt::to_string(fmt::join(sizes, ",")); };
    const bool has_offset =
        std::ranges::any_of(index_.offset, [](std::uint64_t start) { return start != 0; });
    KernelJob job{.file = checked(index_.source),
                  .kernel = index_.kernel,
                  .global = text_of(index_.global),
                  .local = text_of(index_.local),
                  .offset = has_offset ? text_of(index_.offset) : "",
                  .build = {.defines = index_.defines, .opencl_options = index_.options}};
    job.defaults = {"local"};
    for (const auto& [name, value] : index_.defines) job.defaults.push_back(name);
    for (const SavedArgument& argument : index_.arguments) add(argument, job);
    require_all_files_used();
    return {file_.parent_path(), std::move(job)};
  }

 private:
  std::filesystem::path checked(const std::string& name) const {
    std::filesystem::path file = beside(file_, name);
    const auto digest = index_.digests.find(name);
    if (digest == index_.digests.end()) refuse_damaged(file_, "it has no digest of " + name);
    require_plain_file(file);
    if (core::digest(os::read_file(file)) != digest->second)
      refuse_damaged(file, fmt::format("it does not match its digest in {}", kLaunchIndex));
    return file;
  }

  // Otherwise a lost `after` would pass as a launch with nothing to check.
  void require_all_files_used() const {
    std::map<std::string, std::string> unused = index_.digests;
    unused.erase(index_.source);
    for (const SavedArgument& argument : index_.arguments) {
      unused.erase(argument.before);
      unused.erase(argument.after);
    }
    if (!unused.empty()) refuse_damaged(file_, "no argument uses " + unused.begin()->first);
  }

  void add(const SavedArgument& argument, KernelJob& job) const {
    const std::string& kind = argument.kind;
    const std::string position = std::to_string(job.arguments.size() + 1);
    if (core::contains(argument.value, ":"))  // it would be read as a file's name
      refuse_damaged(file_, fmt::format("argument {} has the value \"{}\"", position, argument.value));
    if (kind == "value" || kind == "null")
      return job.arguments.push_back(kind == "null" ? kind : argument.value);
    if (kind == "local" || kind == "sampler" || kind == "same")
      return job.arguments.push_back(kind + ':' + argument.value);
    if (kind != "buffer" && kind != "image" && kind != "struct")
      refuse_damaged(file_, fmt::format("argument {} is of the kind \"{}\"", position, kind));
    const std::filesystem::path before = checked(argument.before);
    job.arguments.push_back("in:" + before.string());
    if (kind == "image") job.image[position] = argument.value;
    if (argument.after.empty()) return;
    job.before[position] = before;
    job.expect[position] = argument.after == argument.before ? before : checked(argument.after);
  }

  std::filesystem::path file_;
  LaunchIndex index_;
};

std::vector<std::filesystem::path> launch_folders(const std::filesystem::path& path) {
  const std::filesystem::path folder = std::filesystem::is_directory(path) ? path : path.parent_path();
  const std::filesystem::path index = folder / kCaptureIndex;
  // A launch whose index is gone is still told by its source.
  if (!std::filesystem::exists(index) &&
      (std::filesystem::exists(folder / kLaunchIndex) || std::filesystem::exists(folder / "kernel.cl")))
    return {folder};
  std::vector<std::filesystem::path> folders;
  for (const std::string& name : read_index(
           index, [](const core::Json& json) { return json.at("launches").get<std::vector<std::string>>(); }))
    folders.push_back(beside(index, name));
  if (folders.empty()) refuse_damaged(index, "it lists no launch");
  return folders;
}

}  // namespace
}  // namespace services

bool names_capture(const std::filesystem::path& path) {
  std::error_code unknown;
  return std::filesystem::is_directory(path, unknown) || path.filename() == services::kCaptureIndex ||
         path.filename() == services::kLaunchIndex;
}

std::vector<SavedLaunch> load_capture(const std::filesystem::path& path, const std::string& kernel) {
  std::vector<SavedLaunch> launches;
  std::vector<std::string> others;
  for (const std::filesystem::path& folder : services::launch_folders(path)) {
    const services::LaunchReader reader(folder);
    if (kernel.empty() || reader.kernel() == kernel) {
      launches.push_back(reader.read());
    } else if (std::ranges::count(others, reader.kernel()) == 0) {
      others.push_back(reader.kernel());
    }
  }
  if (launches.empty())
    throw InputError(
        fmt::format("{} has no launch of \"{}\", only of {}", path.string(), kernel, core::joined(others)));
  return launches;
}

}  // namespace polykern
