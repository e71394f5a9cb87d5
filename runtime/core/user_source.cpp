#include "runtime/core/user_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/encoding.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::core {
namespace {

constexpr std::size_t kLargestSource = 64 * kMiB;

source::File read_source(const std::filesystem::path& path) {
  const std::string name = path.lexically_normal().generic_string();
  return {name, TextDecoder(name).to_utf8(os::read_file(path, kLargestSource))};
}

std::optional<source::File> find_include(const std::filesystem::path& folder, std::string_view requested) {
  std::error_code error;
  const std::filesystem::path path = (folder / requested).lexically_normal();
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return read_source(path);
}

std::string program_name(const std::vector<source::File>& files) {
  if (files.empty()) throw InputError("a program needs at least one file");
  std::vector<std::string> names;
  for (const source::File& file : files) names.push_back(file.name);
  return joined(names, " + ");
}

std::string_view macro_identifier(std::string_view name) { return trimmed(name.substr(0, name.find('('))); }

void check_macro(const std::string& name, const std::string& value) {
  if (name.empty() || (name + value).find_first_of("\r\n") != std::string::npos)
    throw InputError(fmt::format("the macro \"{}\" needs a name and a value on one line", name));
  const std::string_view identifier = macro_identifier(name);
  if (identifier.empty() || contains("0123456789", identifier.substr(0, 1)) ||
      identifier.find_first_of("!\"#%&')*+,-./:;<>?@[]^{|}~") != std::string_view::npos ||
      contains(name, "(") != contains(name, ")"))
    throw InputError(fmt::format("\"{}\" is no name for a macro, as N or F(a,b) would be", name));
  // Its #define must not swallow the line after it, which is the user's.
  if (source::logical_lines(source::define_lines({{name, value}}) + "next\n").size() != 2)
    throw InputError(fmt::format("the macro \"{}\" ends in a backslash or inside a comment", name));
}

// As for a C compiler, a macro's last definition holds.
source::Defines checked_macros(const source::Defines& defines) {
  source::Defines macros;
  for (const auto& macro : defines) {
    check_macro(macro.first, macro.second);
    std::erase_if(macros, [&](const auto& earlier) {
      return macro_identifier(earlier.first) == macro_identifier(macro.first);
    });
    macros.push_back(macro);
  }
  return macros;
}

}  // namespace

std::string joined_paths(const std::vector<std::filesystem::path>& paths, std::string_view separator) {
  std::vector<std::string> texts;
  for (const std::filesystem::path& path : paths) texts.push_back(path.string());
  return joined(texts, separator);
}

std::vector<source::File> read_sources(const std::vector<std::filesystem::path>& paths) {
  std::vector<source::File> files;
  for (const std::filesystem::path& path : paths) files.push_back(read_source(path));
  return files;
}

BuildOptions with_language_of(const std::vector<std::filesystem::path>& paths, BuildOptions options) {
  if (language_of(paths) == Language::cuda) options.language = Language::cuda;
  return options;
}

UserSource::UserSource(DeviceState& device, const std::vector<source::File>& files, BuildOptions options,
                       const std::map<std::string, std::string>& headers)
    : device_(device),
      request_{.name = program_name(files), .options = std::move(options), .describes_parameters = true} {
  request_.options.defines = checked_macros(request_.options.defines);
  if (language() == Language::cuda && !device.info().capabilities().builds_cuda) {
    throw UnsupportedError(fmt::format("{} is CUDA, which {} cannot build: choose a cuda device",
                                       request_.name, device.label()));
  }
  const auto resolve = [&](std::string_view requested, std::string_view includer, bool angled) {
    const std::filesystem::path beside = std::filesystem::path(includer).parent_path();
    std::optional<source::File> found;
    for (const std::string& name :
         {(beside / requested).lexically_normal().string(), std::string(requested)}) {
      if (!found && headers.contains(name)) found = source::File{name, headers.at(name)};
    }
    if (!found && !angled) found = find_include(beside, requested);
    for (const std::filesystem::path& folder : include_folders_of(request_.options, angled)) {
      if (!found) found = find_include(folder, requested);
    }
    if (found) included_files_.push_back(found->name);
    return found;
  };
  request_.text =
      source::expand_includes(files, resolve, [&](std::string_view text) { return preprocessed(text); });
}

UserSource UserSource::read(DeviceState& device, const std::vector<std::filesystem::path>& paths,
                            BuildOptions options) {
  return {device, read_sources(paths), with_language_of(paths, std::move(options))};
}

UserSource::Prepared UserSource::prepared() const {
  Prepared prepared{request_};
  try {
    prepared.signatures = signatures();
  } catch (const BuildError& error) {
    prepared.why_no_signatures = error.what();
  }
  if (language() == Language::cuda && !prepared.signatures.empty()) {
    // C++ names are mangled, so each kernel is looked up by an NVRTC name expression.
    std::vector<std::string>& expressions = prepared.request.options.instantiations;
    expressions.clear();
    for (const source::KernelSignature& signature : prepared.signatures)
      expressions.push_back(signature.name);
  }
  return prepared;
}

std::vector<source::KernelSignature> UserSource::signatures() const {
  const std::optional<source::Branches> branches = branches_of(request_.text);
  std::vector<source::KernelSignature> signatures =
      source::parse_signatures(request_.text, macros(), language(), branches);
  if (language() == Language::opencl) return signatures;
  std::erase_if(signatures, [](const source::KernelSignature& signature) { return signature.is_template; });
  for (const std::string& expression : request_.options.instantiations) {
    signatures.push_back(source::resolve_signature(request_.text, macros(), expression, branches));
    signatures.back().name = expression;
  }
  return signatures;
}

source::Defines UserSource::macros() const {
  if (auto macros = device_.driver().translation_macros(request_.options)) return std::move(*macros);
  const DeviceInfo& info = device_.info();
  source::Defines macros;
  if (language() == Language::opencl) {
    for (const std::string& extension : info.extensions) macros.emplace_back(extension, "1");
    if (info.images) macros.emplace_back("__IMAGE_SUPPORT__", "1");
  }
  const source::Defines chosen = macros_of(request_.options, info.capabilities().builds_cuda);
  macros.insert(macros.end(), chosen.begin(), chosen.end());
  return macros;
}

std::optional<source::Branches> UserSource::branches_of(std::string_view text) const {
  const source::Defines chosen = macros_of(request_.options, device_.info().capabilities().builds_cuda);
  if (device_.driver().translation_macros(request_.options) ||
      !source::branches_depend_on_compiler(text, chosen, language()))
    return std::nullopt;
  return branches_taken(device_, request_, source::branch_probe(text, language()));
}

std::vector<source::Token> UserSource::preprocessed(std::string_view text) const {
  return source::preprocess(text, macros(), language(), branches_of(text));
}

}  // namespace polykern::core

polykern::Language polykern::language_of(const std::vector<std::filesystem::path>& files) {
  const auto is_cuda = [](const std::filesystem::path& file) {
    return core::lower_case(file.extension().string()) == ".cu";
  };
  return std::ranges::any_of(files, is_cuda) ? Language::cuda : Language::opencl;
}
