#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <polykern/kernel.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/preprocess.hpp"

namespace polykern::source {

using ParameterKind = KernelDeclaration::Parameter::Kind;

/// `read_only` covers pointers to const, `__constant` pointers and images without a qualifier.
enum class Access : std::uint8_t { read_write, read_only, write_only };

/// Scalars that lie one after another in a struct.
struct Field {
  std::string name;  // such as "inner.position"
  std::size_t offset = 0;
  DType element = DType::opaque;
  std::size_t count = 1;
};

struct Parameter {
  std::string name;
  std::string type;  // as written, after macros: "__global const real*"
  ParameterKind kind = ParameterKind::value;
  Access access = Access::read_write;
  DType element = DType::opaque;  // of the value, or of what the pointer points to
  int lanes = 1;
  std::size_t bytes = 0;        // of the value, or of one pointed-to item with all its lanes; 0 when unknown
  std::vector<Field> fields{};  // of a struct, where they are known
  ImageFormat image{};          // of an image; see KernelDeclaration
  // What the kernel's code does through a pointer, whatever its declaration allows.
  bool may_read = true;
  bool may_write = true;
};

struct KernelSignature {
  std::string name;  // with its namespaces, in CUDA
  std::vector<Parameter> parameters;
  std::optional<std::array<std::size_t, 3>> required_group_size;
  std::size_t local_bytes = 0;  // of the local variables that it declares, as far as their sizes are known
  bool is_template = false;     // its parameters' types are known only to `resolve_signature`
  std::vector<std::string> attributes{};
};

/// What a name such as `image2d_array_t` says about an image; nothing for any other name.
std::optional<ImageFormat> image_format_of(std::string_view type_name);

/// The kernels defined in the text, in order. The arguments are those of `preprocess`, and so are the errors.
std::vector<KernelSignature> parse_signatures(std::string_view expanded, const Defines& defines,
                                              Language language,
                                              const std::optional<Branches>& branches = {});

/// The signature of the CUDA kernel that a name expression such as `filters::blur<float, 3>` means.
/// Throws InputError, listing the kernels, when there is none.
KernelSignature resolve_signature(std::string_view expanded, const Defines& defines,
                                  std::string_view name_expression,
                                  const std::optional<Branches>& branches = {});

}  // namespace polykern::source
