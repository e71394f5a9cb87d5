#pragma once

#include "operands.hpp"

namespace polykern::python {

using Parameter = KernelDeclaration::Parameter;

/// An Array with what its parameter's declaration does not say about the image.
struct ImageArgument {
  nb::object array;
  std::optional<bool> normalized;
  ImageFormat::Order order;
  ImageFormat::Packing packing;
};

/// The arguments of one launch, converted by the kernel's signature.
class LaunchArguments {
 public:
  /// With no `parameters`, the signature is unknown. `converter._convert(index, object)` gives an Array, a
  /// number, an ImageArgument or an Argument for any other object.
  LaunchArguments(Operands& operands, const std::string& kernel, const std::vector<Parameter>* parameters,
                  const nb::tuple& given, nb::handle converter);

  /// Call both without the GIL. The first copies any view that a kernel cannot take as it is, and the second
  /// copies those that were written back.
  std::span<const Argument> bind(std::span<const Device> devices);
  void write_back(const Device& device) const;

 private:
  struct ArrayArgument {
    std::size_t index;
    Expression view;
    Access access;
    std::optional<ImageFormat> image{};
    const AnyArray* whole = nullptr;
    bool has_gaps = false;
    bool is_copied = false;
  };

  bool try_add(nb::handle object, const Parameter* parameter);
  void add_array(const ArrayState& array, const Parameter* parameter, const ImageArgument* image);
  static bool would_clash(const ArrayArgument& first, const ArrayArgument& second);
  Argument scalar_for(const Number& number, const Parameter& parameter) const;

  Operands& operands_;
  const std::string& kernel_;
  std::vector<Argument> arguments_;
  std::vector<ArrayArgument> arrays_;
};

}  // namespace polykern::python
