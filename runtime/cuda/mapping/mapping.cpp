#include "runtime/cuda/mapping/mapping.hpp"

#include "runtime/cuda/mapping/passes.hpp"
#include "runtime/source/kernels.hpp"

namespace polykern::cuda {
namespace {

/// Fusing is allowed but never required, so one such pragma may switch it off for the whole file.
bool forbids_contraction(const source::Token& token) {
  const std::string& text = token.text;
  return token.kind == Node::Kind::pragma && text.find("FP_CONTRACT") != std::string::npos &&
         !text.ends_with("ON") && !text.ends_with("DEFAULT");
}

}  // namespace

std::vector<std::string> mapped_extensions() {
  return {"cl_khr_fp64",
          "cl_khr_byte_addressable_store",
          "cl_khr_global_int32_base_atomics",
          "cl_khr_global_int32_extended_atomics",
          "cl_khr_local_int32_base_atomics",
          "cl_khr_local_int32_extended_atomics",
          "cl_khr_int64_base_atomics",
          "cl_khr_int64_extended_atomics"};
}

source::Defines with_mapping_macros(const source::Defines& defines) {
  source::Defines all = {{"__POLYKERN_CUDA__", "1"}, {"FP_FAST_FMA", "1"}, {"FP_FAST_FMAF", "1"}};
  for (const std::string& extension : mapped_extensions()) all.emplace_back(extension, "1");
  all.insert(all.end(), defines.begin(), defines.end());
  return all;
}

MappedSource map_opencl(std::string_view expanded, const source::Defines& defines) {
  std::vector<source::Token> tokens =
      source::preprocess(expanded, with_mapping_macros(defines), Language::opencl);
  MappedSource mapped;
  mapped.contract = std::ranges::none_of(tokens, forbids_contraction);
  mapped.uses_work_dim =
      std::ranges::any_of(tokens, [](const source::Token& token) { return token == "get_work_dim"; });

  Nodes file = source::group_brackets(std::move(tokens));
  const VectorNames names(file);
  refuse_unmappable(file, names);
  mapped.kernels = source::parse_signatures(file, Language::opencl);
  add_entry_points(file, mapped.kernels);
  map_declarations(file);
  map_operators(file, names);
  map_postfix_expressions(file, names);
  map_words(file, names);
  mapped.text = "#include \"opencl_c/prelude.cuh\"\nnamespace opencl_c::program {" + print(file) + "\n}\n";
  return mapped;
}

}  // namespace polykern::cuda
