#include "runtime/source/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <polykern/error.hpp>

#include "runtime/source/image_use.hpp"
#include "runtime/source/kernels.hpp"
#include "runtime/source/pointer_use.hpp"
#include "runtime/source/types.hpp"

namespace polykern::source {
namespace {

ParameterKind kind_of(const Type& type) {
  if (image_format_of(type.handle)) return ParameterKind::image;
  if (type.handle == "sampler_t") return ParameterKind::sampler;
  if (!type.handle.empty()) return ParameterKind::unsupported;
  if (type.pointers == 0 && !type.is_array) return ParameterKind::value;
  if (type.space == "local") return ParameterKind::local;
  return type.space == "constant" ? ParameterKind::constant_buffer : ParameterKind::global_buffer;
}

Parameter parse_parameter(NodeSpan declaration, TypeTable& types, Language language) {
  declaration = declaration.first(find_any(declaration, {"="}));
  const Node* name = declared_name(declaration.subspan(end_of_specifiers(declaration, language)), language);
  const Type type = types.type_of(declaration);
  Parameter parameter{.name = name != nullptr ? name->text : "", .type = spell(declaration, name)};
  if (declaration.empty()) return parameter;
  parameter.kind = kind_of(type);
  if (type.pointers + (type.is_array ? 1 : 0) > 1) return parameter;
  parameter.element = type.element;
  parameter.lanes = type.lanes;
  parameter.bytes = type.bytes;
  parameter.fields = type.fields;
  if (const std::optional<ImageFormat> format = image_format_of(type.handle)) {
    parameter.image = *format;
    parameter.access = type.access == "write_only"   ? Access::write_only
                       : type.access == "read_write" ? Access::read_write
                                                     : Access::read_only;
  } else if (type.is_const || type.space == "constant") {
    parameter.access = Access::read_only;
  }
  return parameter;
}

void note_use(Parameter& parameter, NodeSpan declaration, const Node& body, PointerTracker& tracker) {
  if (parameter.kind != ParameterKind::global_buffer && parameter.kind != ParameterKind::constant_buffer)
    return;
  // One subscript of a pointer to arrays or to pointers gives another address, which the tracker cannot know.
  const auto indirections =
      std::ranges::count_if(declaration, [](const Node& node) { return node.is_any({"*", "[", "("}); });
  const PointerUse use = indirections > 1 || contains(declaration, {"&"})
                             ? PointerUse{.escapes = true}
                             : tracker.use_in(body, parameter.name);
  parameter.may_read = use.reads || use.escapes;
  parameter.may_write = use.writes || (use.escapes && parameter.access != Access::read_only);
}

// OpenCL allows local variables only in a kernel's outermost block.
std::size_t local_bytes_in(const Node& body, TypeTable types) {
  std::size_t bytes = 0;
  for (const NodeSpan statement : split_statements(body.children)) {
    if (!contains(statement, {"local", "__local", "typedef", "enum", "const"})) continue;
    types.learn(statement);
    if (contains(statement, {"typedef"})) continue;
    for (const Type& type : types.types_of(statement)) {
      if (type.space == "local" && type.pointers == 0) bytes += type.bytes * type.count;
    }
  }
  return bytes;
}

// The items of each `__attribute__((a, b(c)))`.
std::vector<NodeSpan> attributes_in(NodeSpan declaration) {
  std::vector<NodeSpan> items;
  for (std::size_t i = 0; i + 1 < declaration.size(); ++i) {
    if (!is_attribute(declaration[i]) || declaration[i + 1].children.size() != 1) continue;
    std::ranges::copy(split_list(declaration[i + 1].children[0].children), std::back_inserter(items));
  }
  return items;
}

bool has_pack_pragma(NodeSpan nodes) {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return (node.kind == Token::Kind::pragma && node.text.starts_with("pack")) ||
           has_pack_pragma(node.children);
  });
}

/// The nodes between the `<` at `open` and its `>`.
NodeSpan template_arguments(NodeSpan nodes, std::size_t open) {
  const std::size_t end = skip_template_arguments(nodes, open);
  return end > open + 1 ? nodes.subspan(open + 1, end - open - 2) : NodeSpan();
}

class KernelFinder {
 public:
  /// Templates are instantiated with `arguments`, as far as those go.
  KernelFinder(NodeSpan file, Language language, NodeSpan arguments = {})
      : file_(file),
        language_(language),
        types_(language),
        tracker_(file, language),
        arguments_(split_list(arguments, language)) {}

  std::vector<KernelSignature> find() {
    if (has_pack_pragma(file_)) types_.leave_layouts_unknown();
    walk(file_, "");
    return std::move(kernels_);
  }

 private:
  void walk(NodeSpan nodes, const std::string& scope) {
    for (const NodeSpan declaration : split_statements(nodes)) {
      types_.set_scope(scope);
      const std::size_t keyword = find_any(declaration, {"namespace"});
      const Node& last = declaration.back();
      if (language_ == Language::cuda && keyword < declaration.size() && last == "{") {
        const std::string name = spell(declaration.subspan(keyword + 1), &last);
        walk(last.children, name.empty() || keyword > 0 ? scope : scope + name + "::");
      } else if (language_ == Language::cuda && declaration.size() == 3 && declaration[0] == "extern" &&
                 last == "{") {
        walk(last.children, scope);
      } else if (language_ == Language::cuda ? contains(declaration, {"__global__"})
                                             : contains(declaration, {"__kernel", "kernel"})) {
        add_kernel(declaration, scope);
      } else if (declaration.front() != "template") {
        types_.learn(declaration);
      }
    }
  }

  void add_kernel(NodeSpan declaration, const std::string& scope) {
    const bool is_template = declaration.size() > 2 && declaration[0] == "template" && declaration[1] == "<";
    const std::optional<Function> function = as_function(
        declaration.subspan(is_template ? skip_template_arguments(declaration, 1) : 0), language_);
    if (!function) return;
    KernelSignature kernel{.name = scope + function->name->text, .is_template = is_template};
    // An attribute on a prototype holds for the definition too.
    if (const Node* sizes = required_group_size(declaration)) group_sizes_[kernel.name] = group_size(*sizes);
    if (!function->has_body) return;
    kernel.required_group_size = group_sizes_[kernel.name];
    for (const NodeSpan attribute : attributes_in(declaration)) kernel.attributes.push_back(spell(attribute));
    TypeTable types = types_;
    if (is_template) bind(template_arguments(declaration, 1), types);
    for (const NodeSpan parameter : function->parameters) {
      Parameter& parsed = kernel.parameters.emplace_back(parse_parameter(parameter, types, language_));
      note_use(parsed, parameter, declaration.back(), tracker_);
      if (parsed.kind != ParameterKind::image) continue;
      if (!images_) images_.emplace(file_);
      parsed.image.normalized = images_->reads_as_floats(kernel.name, kernel.parameters.size() - 1);
    }
    if (language_ == Language::opencl) kernel.local_bytes = local_bytes_in(declaration.back(), types);
    kernels_.push_back(std::move(kernel));
  }

  std::optional<std::array<std::size_t, 3>> group_size(const Node& sizes) const {
    const std::vector<NodeSpan> items = split_list(sizes.children);
    std::array<std::size_t, 3> size{};
    if (items.size() != size.size()) return {};
    for (std::size_t i = 0; i < size.size(); ++i) {
      const std::optional<std::int64_t> value = types_.value_of(items[i]);
      if (!value || *value < 1) return {};
      size[i] = static_cast<std::size_t>(*value);
    }
    return size;
  }

  void bind(NodeSpan template_parameters, TypeTable& types) const {
    const std::vector<NodeSpan> parameters = split_list(template_parameters, language_);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::size_t equals = find_any(parameters[i], {"="});
      if (equals < 2) continue;
      const std::string& name = parameters[i][equals - 1].text;
      const NodeSpan fallback = parameters[i].subspan(std::min(equals + 1, parameters[i].size()));
      const NodeSpan argument = i < arguments_.size() ? arguments_[i] : fallback;
      if (parameters[i].front().is_any({"typename", "class"})) {
        types.define(name, types.type_of(argument));
      } else {
        types.define(name, types.value_of(argument));
      }
    }
  }

  NodeSpan file_;
  Language language_;
  TypeTable types_;
  PointerTracker tracker_;
  std::optional<ImageTracker> images_;
  std::vector<NodeSpan> arguments_;
  std::map<std::string, std::optional<std::array<std::size_t, 3>>> group_sizes_;
  std::vector<KernelSignature> kernels_;
};

}  // namespace

std::optional<ImageFormat> image_format_of(std::string_view type_name) {
  using Kind = ImageFormat::Kind;
  constexpr auto kDepth = ImageFormat::Order::depth;
  constexpr std::pair<std::string_view, ImageFormat> kTypes[] = {
      {"image1d_t", {.axes = 1}},
      {"image1d_array_t", {.axes = 1, .kind = Kind::array}},
      {"image1d_buffer_t", {.axes = 1, .kind = Kind::buffer}},
      {"image2d_t", {.axes = 2}},
      {"image2d_array_t", {.axes = 2, .kind = Kind::array}},
      {"image2d_depth_t", {.axes = 2, .order = kDepth}},
      {"image2d_array_depth_t", {.axes = 2, .kind = Kind::array, .order = kDepth}},
      {"image3d_t", {.axes = 3}}};
  for (const auto& [name, format] : kTypes) {
    if (name == type_name) return format;
  }
  return {};
}

std::optional<Function> as_function(NodeSpan declaration, Language language) {
  for (std::size_t i = 1; i < find_any(declaration, {"=", "typedef"}); ++i) {
    const Node& name = declaration[i - 1];
    if (declaration[i] != "(" || is_attribute(name)) continue;
    if (!name.is_identifier() || i <= end_of_specifiers(declaration, language)) return {};
    const Nodes& list = declaration[i].children;
    const bool is_void = list.size() == 1 && list[0] == "void";
    return Function{&name, &declaration[i], split_list(is_void ? NodeSpan() : list, language),
                    declaration.back() == "{"};
  }
  return {};
}

const Node* required_group_size(NodeSpan declaration) {
  for (const NodeSpan attribute : attributes_in(declaration)) {
    if (attribute.size() > 1 && attribute[0].is_any({"reqd_work_group_size", "__reqd_work_group_size__"}))
      return &attribute[1];
  }
  return nullptr;
}

std::vector<KernelSignature> parse_signatures(NodeSpan file, Language language) {
  return KernelFinder(file, language).find();
}

std::vector<KernelSignature> parse_signatures(std::string_view expanded, const Defines& defines,
                                              Language language, const std::optional<Branches>& branches) {
  return parse_signatures(group_brackets(preprocess(expanded, defines, language, branches)), language);
}

KernelSignature resolve_signature(std::string_view expanded, const Defines& defines,
                                  std::string_view name_expression, const std::optional<Branches>& branches) {
  const Nodes file = group_brackets(preprocess(expanded, defines, Language::cuda, branches));
  const Nodes expression = group_brackets(preprocess(name_expression, defines, Language::cuda));
  const std::size_t open = find_any(expression, {"<"});
  std::string name = spell(NodeSpan(expression).first(open));
  name.erase(0, name.find_first_not_of("&: "));
  const bool has_arguments = open < expression.size();
  std::vector<std::string> names;
  for (KernelSignature& kernel :
       KernelFinder(file, Language::cuda, template_arguments(expression, open)).find()) {
    if (kernel.name == name && kernel.is_template == has_arguments) return std::move(kernel);
    names.push_back(kernel.name + (kernel.is_template ? "<...>" : ""));
  }
  throw InputError(fmt::format("there is no kernel '{}'; the file has {}", name_expression,
                               names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "))));
}

}  // namespace polykern::source
