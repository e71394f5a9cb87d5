#include "host/services/capture/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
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
  explicit SeenHeaders(const std::vector<SeenUnit>& units) : folders_{recording::kEmbeddedFolder} {
    for (const SeenUnit& unit : units) {
      texts_.insert(unit.headers.begin(), unit.headers.end());
      for (const auto& folder : core::include_folders_of({.opencl_options = unit.options}, false))
        folders_.push_back(unit.folder / folder);
      folders_.emplace_back(unit.folder);
    }
  }

  std::optional<source::File> operator()(std::string_view name, std::string_view includer,
                                         bool angled) const {
    std::vector<std::filesystem::path> folders = folders_;
    if (!angled && includer.starts_with('/'))
      folders.insert(folders.begin(), std::filesystem::path(includer).parent_path());
    for (const std::filesystem::path& folder : folders) {
      const std::filesystem::path path = (folder / name).lexically_normal();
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

std::string between_own_macros(const SeenUnit& unit) {
  std::string text = source::define_lines(macros_in(unit)) + unit.source + '\n';
  for (const auto& [name, value] : macros_in(unit)) text += "#undef " + name.substr(0, name.find('(')) + '\n';
  return text;
}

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

}  // namespace

WholeSource::WholeSource(const recording::SeenLaunch& launch) {
  const std::vector<SeenUnit>& units = launch.program.units;
  const bool shares_macros = std::ranges::all_of(
      units, [&](const SeenUnit& unit) { return macros_in(unit) == macros_in(units[0]); });
  if (shares_macros) defines = macros_in(units.at(0));
  std::vector<source::File> files;
  std::vector<std::string> words;
  for (const SeenUnit& unit : units) {
    files.push_back({units.size() == 1 ? "source" : fmt::format("source {}", files.size() + 1),
                     shares_macros ? unit.source : between_own_macros(unit)});
    for (const std::string& word : core::other_options(unit.options)) {
      if (units.size() == 1 || std::ranges::count(words, word) == 0) words.push_back(word);
    }
  }
  options = core::joined(words, " ");

  source::Defines macros = predefined_on_device(launch, options);
  macros.insert(macros.end(), defines.begin(), defines.end());
  text = files.size() == 1 && !core::contains(files[0].text, "include")
             ? files[0].text
             : source::expand_includes(files, SeenHeaders(units), [&](std::string_view part) {
                 return source::preprocess(part, macros, Language::opencl);
               });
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
