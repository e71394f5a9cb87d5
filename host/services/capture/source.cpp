#include "host/services/capture/source.hpp"

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
#include "runtime/source/join.hpp"
#include "runtime/source/predefined.hpp"
#include "runtime/translate/translate.hpp"

namespace polykern::services {
namespace {

using recording::SeenUnit;

source::Defines macros_in(const SeenUnit& unit) {
  return core::macros_of({.opencl_options = unit.options}, false);
}

// The headers as the recorder found them. One that is named by a macro can only be looked for now.
class SeenHeaders {
 public:
  explicit SeenHeaders(const SeenUnit& unit) : folders_{recording::kEmbeddedFolder}, texts_(unit.headers) {
    for (const auto& folder : core::include_folders_of({.opencl_options = unit.options}, false))
      folders_.push_back(unit.folder / folder);
    folders_.emplace_back(unit.folder);
  }

  std::optional<source::File> operator()(std::string_view name, std::string_view includer,
                                         bool angled) const {
    std::vector<std::filesystem::path> folders = folders_;
    if (!angled && includer.starts_with('/'))
      folders.insert(folders.begin(), std::filesystem::path(includer).parent_path());
    for (const std::filesystem::path& folder : folders) {
      const std::string path = (folder / name).lexically_normal().generic_string();
      if (const auto seen = texts_.find(path); seen != texts_.end()) return source::File{path, seen->second};
      if (std::error_code unknown; std::filesystem::is_regular_file(path, unknown))
        return core::read_sources({path}).front();
    }
    return std::nullopt;
  }

 private:
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::string> texts_;
};

constexpr const char* kVersionMacro = "__OPENCL_VERSION__";

// "OpenCL 3.0 ..." gives "300".
std::string version_number(const recording::SeenLaunch& launch) {
  constexpr std::size_t kMajor = std::string_view("OpenCL ").size();
  return launch.version.size() > kMajor + 2
             ? std::string{launch.version[kMajor], launch.version[kMajor + 2], '0'}
             : "120";
}

// Those that the options decide are as for translated code. The rest are the device's.
source::Defines predefined_on_device(const recording::SeenLaunch& launch, const std::string& options) {
  source::Defines macros = translate::macros_for({.opencl_options = options}, {});
  const bool has_features = translate::compiler_options(options).language_version >= 300;
  std::erase_if(macros, [&](const auto& macro) {
    return macro.first.starts_with("cl_") || macro.first == kVersionMacro ||
           (has_features && macro.first.starts_with("__opencl_c_"));
  });
  macros.emplace_back(kVersionMacro, version_number(launch));
  for (const std::string& name : core::words(launch.extensions)) {
    if (has_features || !name.starts_with("__opencl_c_")) macros.emplace_back(name, "1");
  }
  return macros;
}

source::Defines all_macros(const recording::SeenLaunch& launch, const SeenUnit& unit) {
  source::Defines macros = predefined_on_device(launch, core::joined(core::other_options(unit.options), " "));
  std::ranges::copy(macros_in(unit), std::back_inserter(macros));
  return macros;
}

std::string with_includes(const SeenUnit& unit, const source::Defines& macros) {
  if (!core::contains(unit.source, "include")) return unit.source;
  return source::expand_includes({"source", unit.source}, SeenHeaders(unit), [&](std::string_view part) {
    return source::preprocess(part, macros, Language::opencl);
  });
}

// Each unit has macros of its own, so they are expanded before the units meet.
std::string joined_source(const recording::SeenLaunch& launch) {
  std::vector<source::Nodes> units;
  for (const SeenUnit& unit : launch.program.units) {
    source::Defines macros = source::macros_left_to_compiler();
    std::ranges::copy(all_macros(launch, unit), std::back_inserter(macros));
    units.push_back(
        source::group_brackets(source::preprocess(with_includes(unit, macros), macros, Language::opencl)));
  }
  return source::join_units(std::move(units));
}

}  // namespace

WholeSource::WholeSource(const recording::SeenLaunch& launch) {
  const std::vector<SeenUnit>& units = launch.program.units;
  std::vector<std::string> words;
  for (const SeenUnit& unit : units) {
    for (const std::string& word : core::other_options(unit.options)) {
      if (units.size() == 1 || std::ranges::count(words, word) == 0) words.push_back(word);
    }
  }
  options = core::joined(words, " ");
  if (units.size() == 1) defines = macros_in(units[0]);

  source::Defines macros = predefined_on_device(launch, options);
  macros.insert(macros.end(), defines.begin(), defines.end());
  text = units.size() == 1 ? with_includes(units[0], macros) : joined_source(launch);
  const std::vector<source::KernelSignature> kernels =
      source::parse_signatures(text, macros, Language::opencl);
  const auto found = std::ranges::find(kernels, launch.kernel, &source::KernelSignature::name);
  if (found == kernels.end() || found->parameters.size() != launch.arguments.size())
    throw InputError("polykern cannot find its signature in the source");
  kernel = *found;
  // So that every device takes the same branches.
  if (core::contains(text, kVersionMacro)) defines.emplace_back(kVersionMacro, version_number(launch));
}

}  // namespace polykern::services
