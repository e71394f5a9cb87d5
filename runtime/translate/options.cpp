#include <fmt/core.h>

#include <charconv>
#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/text.hpp"
#include "runtime/translate/translate.hpp"

namespace polykern::translate {
namespace {

// These allow what is never required, ask for what always holds, or concern only the report of warnings.
constexpr std::string_view kOptionsWithoutEffect =
    "-w -Werror -g -cl-opt-disable -cl-no-signed-zeros -cl-finite-math-only -cl-strict-aliasing "
    "-cl-fp32-correctly-rounded-divide-sqrt -cl-kernel-arg-info -cl-uniform-work-group-size "
    "-cl-no-subgroup-ifp "
    "-cl-nv-verbose";

constexpr std::string_view kExtensions =
    "cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_depth_images "
    "cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types "
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_rotate "
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative";

constexpr std::string_view kFeatures =
    "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device atomic_scope_all_devices "
    "fp64 "
    "generic_address_space images int64 program_scope_global_variables read_write_images subgroups "
    "work_group_collective_functions";

int language_version(std::string_view name) {
  constexpr std::pair<std::string_view, int> kVersions[] = {{"cl", 100},    {"cl1.0", 100}, {"cl1.1", 110},
                                                            {"cl1.2", 120}, {"cl2.0", 200}, {"cl3.0", 300}};
  for (const auto& [known, version] : kVersions) {
    if (known == core::lower_case(name)) return version;
  }
  throw BuildError(fmt::format("-cl-std={} is none of CL1.1, CL1.2, CL2.0 and CL3.0", name));
}

}  // namespace

CompilerOptions compiler_options(std::string_view text) {
  CompilerOptions options;
  for (const std::string& word : core::other_options(text)) {
    const std::string_view value = std::string_view(word).substr(word.find('=') + 1);
    if (word.starts_with("-cl-std=")) {
      options.language_version = language_version(value);
    } else if (word == "-cl-fast-relaxed-math") {
      options.fast_math = options.contracts_freely = true;
    } else if (word == "-cl-mad-enable" || word == "-cl-unsafe-math-optimizations") {
      options.contracts_freely = true;
    } else if (word == "-cl-denorms-are-zero") {
      options.flushes_denormals = true;
    } else if (word == "-cl-single-precision-constant") {
      options.single_precision_constants = true;
    } else if (word.starts_with("-cl-nv-maxrregcount=")) {
      std::from_chars(value.data(), value.data() + value.size(), options.most_registers);
    } else if (std::ranges::count(core::words(kOptionsWithoutEffect), word) == 0) {
      options.ignored.push_back(word);
    }
  }
  return options;
}

std::vector<std::string> extensions() { return core::words(kExtensions); }

source::Defines macros_for(const BuildOptions& given, const Target& target) {
  const CompilerOptions options = compiler_options(given.opencl_options);
  source::Defines macros{{"__IMAGE_SUPPORT__", "1"},
                         {"__DATE__", "\"Jan  1 1970\""},  // fixed, since a build is cached
                         {"__TIME__", "\"00:00:00\""},
                         {"__OPENCL_C_VERSION__", std::to_string(options.language_version)},
                         {"__OPENCL_VERSION__", std::to_string(std::max(options.language_version, 120))}};
  if (options.fast_math) macros.emplace_back("__FAST_RELAXED_MATH__", "1");
  for (const std::string& extension : extensions()) macros.emplace_back(extension, "1");
  if (options.language_version >= 200) {
    for (const std::string& feature : core::words(kFeatures))
      macros.emplace_back("__opencl_c_" + feature, "1");
  }
  std::ranges::copy(target.macros, std::back_inserter(macros));
  for (const std::string& name : core::undefined_macros(given.opencl_options))
    std::erase_if(macros, [&](const auto& macro) { return macro.first == name; });
  std::ranges::copy(core::macros_of(given, target.is_cuda), std::back_inserter(macros));
  return macros;
}

}  // namespace polykern::translate
