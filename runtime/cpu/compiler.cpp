#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <polykern/error.hpp>

#include "runtime/core/launch.hpp"
#include "runtime/cpu/driver.hpp"
#include "runtime/cpu/target/abi.h"
#include "runtime/cpu/target/translation.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/process.hpp"
#include "runtime/translate/formats.hpp"

namespace polykern::cpu {
namespace {

class Module final : public core::Module {
 public:
  // It loads a copy in a private folder, so each build has its own variables, and nobody can swap the file.
  Module(KernelLibrary library, Instrumentation instrumentation)
      : library_(std::move(library)),
        instrumentation_(instrumentation),
        folder_(std::in_place),
        loaded_{written()} {
    if (!loaded_.loaded()) {
      throw UnsupportedError(
          fmt::format("cannot load a kernel's library: {}. If programs may not run from that folder, set "
                      "{} to another",
                      loaded_.error(), os::kTemporaryVariable));
    }
    // A debugger or sanitizer reads the file, and Windows does not let it go.
    if (instrumentation_ == Instrumentation::none && os::kLoadedLibraryCanBeRemoved) folder_.reset();
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() override { loaded_.close(); }

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names;
    for (const auto& function : library_.functions) names.push_back(function.first);
    return names;
  }

  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    const auto listed = library_.functions.find(name);
    if (listed == library_.functions.end()) return nullptr;
    const KernelLibrary::Function& function = listed->second;
    if (!function.refusal.empty()) throw UnsupportedError(function.refusal);
    auto entry = std::make_unique<Entry>();
    if (function.waits && !loaded_.find("polykern_run_fibers", entry->run_fibers))
      throw UnsupportedError(name + " has barriers, which the host runs only on x86-64 and AArch64");
    if (!loaded_.find(translate::entry_symbol(name).c_str(), entry->start)) return nullptr;
    entry->library = &library_;
    entry->function = &function;
    entry->loaded = &loaded_;
    entry->instrumentation = instrumentation_;
    entry->info = {.name = name,
                   .max_group_size = abi::kLargestGroup,
                   .local_memory_bytes = function.local_bytes,
                   .private_memory_bytes = function.frame_bytes};
    entry->declared_local_bytes = function.local_bytes;
    entry->parameter_count = function.parameters.size();
    if (const auto& group = function.required_group)
      entry->required_group = {(*group)[0], (*group)[1], (*group)[2]};
    return entry;
  }

  // Debugging information names the working folder, which is not in the cache's key.
  std::string binary() const override {
    return instrumentation_ == Instrumentation::none ? library_.serialized() : "";
  }
  std::size_t global_variable_bytes() const override { return library_.global_variable_bytes; }
  std::string warnings() const override { return library_.warnings; }

 private:
  std::string written() const {
    const std::filesystem::path file = folder_.value().path() / kLibraryFile;
    os::write_file(file, library_.code);
    return file.string();
  }

  KernelLibrary library_;
  Instrumentation instrumentation_;
  std::optional<os::ScratchFolder> folder_;
  os::Library loaded_;
};

}  // namespace

core::Specialization Entry::specialization_for(const Range& range,
                                               std::span<const Argument> arguments) const {
  if (library->global_variable_bytes != 0) return {};  // a second build would have its own
  const bool has_wide_ids =
      range.global[0] > INT_MAX || core::offset_along(range, 0) > INT_MAX - range.global[0];
  const auto is_aliased = [&](const Argument& argument) { return core::is_also_output(argument, arguments); };
  // Instrumented code and fibers assume nothing of their arrays and ids.
  return {.formats = translate::unusual_formats(arguments),
          .is_conservative = instrumentation == Instrumentation::none && !function->waits &&
                             (has_wide_ids || std::ranges::any_of(arguments, is_aliased))};
}

std::string Driver::compiler_identity() {
  return fmt::format("host, {}, {}", toolchain_.identity(), translation_digest());
}

std::optional<source::Defines> Driver::translation_macros(const BuildOptions& options) const {
  return cpu::translation_macros(options);
}

std::optional<std::string> Driver::translation(const core::BuildRequest& request) const {
  return translated(request).text;
}

std::optional<std::string> Driver::check_unit(const core::BuildRequest& request) const {
  return translate::check_unit(request, translation_target());
}

std::unique_ptr<core::Module> Driver::compile(const core::BuildRequest& request) {
  const Instrumentation instrumentation = request.options.instrumentation;
  if (instrumentation == Instrumentation::sanitizers && os::library_that_provides("__asan_init").empty()) {
    throw UnsupportedError(
        fmt::format("a kernel with sanitizers needs a program that starts with them: set LD_PRELOAD={}",
                    toolchain_.sanitizer_library().string()));
  }
  return std::make_unique<Module>(compile_library(request, toolchain_), instrumentation);
}

std::unique_ptr<core::Module> Driver::load(const core::BuildRequest& request, std::string_view binary) {
  return std::make_unique<Module>(KernelLibrary::deserialized(binary), request.options.instrumentation);
}

}  // namespace polykern::cpu
