#include "runtime/cuda/compile_only.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/cuda/api.hpp"
#include "runtime/cuda/architecture.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/cuda/target/translation.hpp"

namespace polykern::cuda {
namespace {

class UnloadedModule final : public core::Module {
 public:
  explicit UnloadedModule(Image image) : image_(std::move(image)) {}

  std::vector<std::string> kernel_names() const override { return image_.kernel_names(); }

  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    const auto listed = image_.functions.find(name);
    if (listed == image_.functions.end() && !has_symbol(name)) return nullptr;
    const Image::Function function = listed == image_.functions.end() ? Image::Function{} : listed->second;
    if (!function.refusal.empty()) throw UnsupportedError(function.refusal);
    auto entry = std::make_unique<core::Entry>();
    entry->declared_local_bytes = function.resources.shared_bytes + function.moved_shared_bytes;
    entry->knows_local_bytes = image_.translated || function.resources.registers != 0;
    entry->info = {.name = name,
                   .local_memory_bytes = entry->declared_local_bytes,
                   .private_memory_bytes = function.resources.stack_bytes,
                   .registers = function.resources.registers,
                   .spilled_bytes = function.resources.spilled_bytes};
    return entry;
  }

  std::string binary() const override { return image_.serialized(); }
  std::string warnings() const override { return image_.warnings; }

 private:
  // A cubin has a section for each kernel, and PTX a directive.
  bool has_symbol(const std::string& name) const {
    return core::contains(image_.code, ".text." + name + '\0') ||
           core::contains(image_.code, ".entry " + name + '(');
  }

  Image image_;
};

class CompileOnlyDriver final : public core::Driver {
  using Queued = std::shared_ptr<core::Signal>;

 public:
  CompileOnlyDriver(Card card, bool architecture_specific)
      : card_(std::move(card)), architecture_specific_(architecture_specific) {}

  std::string compiler_identity() override {
    return fmt::format("cuda, {}, {}, {}, {}", card_.architecture, architecture_specific_,
                       toolchain_for(card_).nvrtc->version, headers_digest());
  }
  std::optional<source::Defines> translation_macros(const BuildOptions& options) const override {
    return cuda::translation_macros(options);
  }
  std::optional<std::string> translation(const core::BuildRequest& request) const override {
    if (request.options.language != Language::opencl) return std::nullopt;
    return translated(request).text;
  }
  std::unique_ptr<core::Module> compile(const core::BuildRequest& request) override {
    core::BuildRequest targeted = request;
    targeted.architecture_specific |= architecture_specific_;
    return std::make_unique<UnloadedModule>(compile_image(targeted, card_));
  }
  std::unique_ptr<core::Module> load(const core::BuildRequest&, std::string_view binary) override {
    return std::make_unique<UnloadedModule>(Image::deserialized(binary));
  }
  void finish() override {}

  std::unique_ptr<core::Memory> allocate(std::size_t) override { refuse(); }
  std::unique_ptr<core::Memory> adopt(std::byte*, std::size_t, bool) override { refuse(); }
  std::unique_ptr<core::Memory> slice(core::Memory&, std::size_t, std::size_t) override { refuse(); }
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t) override { refuse(); }
  Queued upload(core::Memory&, std::size_t, const std::byte*, std::size_t) override { refuse(); }
  Queued download(std::byte*, core::Memory&, std::size_t, std::size_t) override { refuse(); }
  void fill(core::Memory&, std::size_t, std::size_t, std::byte) override { refuse(); }
  void copy(core::Memory&, std::size_t, core::Memory&, std::size_t, std::size_t) override { refuse(); }
  Queued launch(core::Entry&, const Range&, std::span<const core::BoundArgument>, core::Timing) override {
    refuse();
  }
  Queued mark() override { refuse(); }
  void with_native_queue(const std::function<void(void*)>&) override { refuse(); }
  void launch_bare(core::Entry&, core::Memory&, std::size_t) override { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    throw UnsupportedError(fmt::format("{} is only compiled for, so nothing runs on it", card_.architecture));
  }

  Card card_;
  bool architecture_specific_;
};

CompileOnly compile_only_as(DeviceInfo info, const Card& card, bool architecture_specific) {
  const Toolchain toolchain = toolchain_for(card);
  info.name = "NVRTC " + version_text(toolchain.nvrtc->version);
  CompileOnly made{{info, [=] { return std::make_unique<CompileOnlyDriver>(card, architecture_specific); }}};
  if (toolchain.makes_ptx) {
    made.notes.push_back(fmt::format(
        "{} does not know {}, so it built PTX for compute_{}, and registers and spills are not known",
        info.name, card.architecture, toolchain.architecture));
  }
  return made;
}

}  // namespace

CompileOnly compile_only(std::string_view architecture) {
  const Architecture target = architecture_named(architecture);
  const DeviceInfo info{.id = core::lower_case(core::trimmed(architecture)),
                        .backend = Backend::cuda,
                        .type = DeviceType::gpu,
                        .architecture = target.plain_name(),
                        .local_memory_bytes = target.local_memory_bytes};
  CompileOnly made = compile_only_as(info, {info.architecture}, target.suffix != 0);
  if (target.suffix == 'f' && made.notes.empty()) {
    made.notes.push_back(
        fmt::format("{} was built as {}a, which has a few more instructions", info.id, info.architecture));
  }
  return made;
}

CompileOnly compile_only(const DeviceInfo& card) {
  return compile_only_as(card, {card.architecture, driver_version()}, /*architecture_specific=*/false);
}

}  // namespace polykern::cuda
