#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "runtime/translate/formats.hpp"

namespace polykern::cuda {
namespace {

class Module final : public core::Module {
 public:
  Module(std::shared_ptr<const Context> context, CUmodule loaded, Image image,
         std::size_t shared_memory_bytes, bool has_idle_kernel)
      : context_(std::move(context)),
        image_(std::move(image)),
        shared_memory_bytes_(shared_memory_bytes),
        has_idle_kernel_(has_idle_kernel),
        handle_(loaded, {context_}) {}

  std::vector<std::string> kernel_names() const override { return image_.kernel_names(); }

  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    const auto listed = image_.functions.find(name);
    const Image::Function function =
        listed == image_.functions.end() ? Image::Function{name} : listed->second;
    if (!function.refusal.empty()) throw UnsupportedError(function.refusal);
    auto entry = std::make_unique<Entry>();
    const CUresult code = context_->attempt(&Api::cuModuleGetFunction, &entry->function, handle_.get(),
                                            function.symbol.c_str());
    if (code == CUDA_ERROR_NOT_FOUND) return nullptr;
    context_->check(code, "cuModuleGetFunction");
    // compute-sanitizer reports a lookup that fails as an error.
    if (has_idle_kernel_)
      context_->call("cuModuleGetFunction", &Api::cuModuleGetFunction, &entry->idle, handle_.get(),
                     core::kIdleKernel);

    const auto ask = [&](CUfunction_attribute attribute) {
      int value = 0;
      context_->call("cuFuncGetAttribute", &Api::cuFuncGetAttribute, &value, attribute, entry->function);
      return static_cast<unsigned>(value);
    };
    const std::size_t static_bytes = ask(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    entry->moved_shared_bytes = function.moved_shared_bytes;
    entry->declared_local_bytes = static_bytes + function.moved_shared_bytes;
    entry->info = {.name = name,
                   .max_group_size = ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                   .local_memory_bytes = entry->declared_local_bytes,
                   .private_memory_bytes = ask(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                   .registers = ask(CU_FUNC_ATTRIBUTE_NUM_REGS),
                   .spilled_bytes = function.resources.spilled_bytes};
    entry->translated = entry->takes_offset = image_.translated;
    entry->takes_any_format = image_.global_variable_bytes != 0;
    if (const auto& group = function.required_group; group[0] != 0)
      entry->required_group = {group[0], group[1], group[2]};
    // Shared memory beyond 48 KiB is opt-in.
    context_->call("cuFuncSetAttribute", &Api::cuFuncSetAttribute, entry->function,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   static_cast<int>(shared_memory_bytes_ - static_bytes));
    return entry;
  }

  std::size_t global_variable_bytes() const override { return image_.global_variable_bytes; }
  std::string binary() const override { return image_.serialized(); }

 private:
  std::shared_ptr<const Context> context_;
  Image image_;
  std::size_t shared_memory_bytes_;
  bool has_idle_kernel_;
  ModuleHandle handle_;
};

}  // namespace

core::Specialization Entry::specialization_for(const Range&, std::span<const Argument> arguments) const {
  if (!translated || takes_any_format) return {};
  return {.formats = translate::unusual_formats(arguments)};
}

std::string Driver::compiler_identity() {
  return core::joined({"cuda", info_.architecture, info_.driver_version,
                       version_text(toolchain_for(card()).nvrtc->version), headers_digest()});
}

std::optional<source::Defines> Driver::translation_macros(const BuildOptions& options) const {
  return cuda::translation_macros(options);
}

std::optional<std::string> Driver::check_unit(const core::BuildRequest& request) const {
  return translate::check_unit(request, translation_target());
}

std::unique_ptr<core::Module> Driver::compile(const core::BuildRequest& request) {
  return load(request, compile_image(request, card()));
}

std::unique_ptr<core::Module> Driver::load(const core::BuildRequest& request, std::string_view binary) {
  return load(request, Image::deserialized(binary));
}

std::unique_ptr<core::Module> Driver::load(const core::BuildRequest& request, Image image) const {
  CUmodule module = nullptr;
  const CUresult code = context_->attempt(&Api::cuModuleLoadData, &module, image.code.c_str());
  if (code == CUDA_SUCCESS)
    return std::make_unique<Module>(context_, module, std::move(image), info_.local_memory_bytes,
                                    core::gets_idle_kernel(request));
  const bool is_refused = code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION || code == CUDA_ERROR_INVALID_PTX ||
                          code == CUDA_ERROR_INVALID_IMAGE || code == CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (!is_refused) context_->check(code, "cuModuleLoadData");
  const int compiler = toolchain_for(card()).nvrtc->version;
  std::string message = fmt::format("{} cannot load what NVRTC {} built: {}", context_->label(),
                                    version_text(compiler), error_name(code));
  if (compiler > driver_version())
    message += fmt::format(". Its driver is for CUDA {}: upgrade the driver, or use the card through OpenCL",
                           info_.driver_version);
  throw BuildError(message);
}

}  // namespace polykern::cuda
