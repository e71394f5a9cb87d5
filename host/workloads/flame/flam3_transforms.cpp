#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <set>

#include "host/io/number.hpp"
#include "host/workloads/flame/flam3_parts.hpp"
#include "kernels_cl/flame/variation_list.h"
#include "runtime/core/text.hpp"

namespace polykern::workloads::flame {
namespace {

struct KnownVariation {
  std::string_view name;
  std::string_view parameters;
};

#define KNOWN(name, parameters) {#name, parameters},
constexpr KnownVariation kKnownVariations[] = {VARIATIONS(KNOWN)};
#undef KNOWN

// Any other attribute with a number for its value is taken for a variation. Those from "var_color" on are
// other programs' and do not change the shape.
constexpr std::string_view kOtherAttributes[] = {"weight",
                                                 "color",
                                                 "color_speed",
                                                 "symmetry",
                                                 "opacity",
                                                 "coefs",
                                                 "post",
                                                 "chaos",
                                                 "plotmode",
                                                 "var",
                                                 "var1",
                                                 "name",
                                                 "animate",
                                                 "motion_frequency",
                                                 "motion_function",
                                                 "motion_offset",
                                                 "var_color",
                                                 "color_type",
                                                 "material",
                                                 "material_speed",
                                                 "mirror_pre_post_translations",
                                                 "flatten",
                                                 "enabled",
                                                 "id",
                                                 "index"};

// A number other than 0, even if it has a decimal comma.
bool is_a_weight(std::string_view value) {
  std::string number(core::trimmed(value));
  std::ranges::replace(number, ',', '.');
  return io::number_from<double>(number).value_or(0) != 0;
}

bool is_parameter(pugi::xml_node node, std::string_view name) {
  const auto owns = [&](std::string_view owner) {
    return name.size() > owner.size() && name.starts_with(owner) && name[owner.size()] == '_';
  };
  for (const KnownVariation& known : kKnownVariations) {
    if (!known.parameters.empty() && owns(known.name)) return true;
  }
  // An unknown variation's. One of ours without parameters has none, so "blur_circle" is another variation.
  const auto is_owner = [&](pugi::xml_attribute other) {
    return owns(other.name()) &&
           std::ranges::count(kKnownVariations, other.name(), &KnownVariation::name) == 0;
  };
  return name.starts_with("mod_") || name.starts_with("wfield_") ||
         std::ranges::any_of(node.attributes(), is_owner);
}

Variation variation_of(const Document& document, pugi::xml_node node, std::size_t number, double weight) {
  Variation variation{number, weight};
  const KnownVariation& known = kKnownVariations[number];
  auto* next = variation.parameters.data();
  for (const std::string& parameter : core::words(known.parameters)) {
    const std::vector<std::string> parts = core::split(parameter, '=');
    *next++ = document.number(node, fmt::format("{}_{}", known.name, parts[0]).c_str(),
                              io::number_from<double>(parts[1]).value());
  }
  return variation;
}

std::vector<Variation> variations_of(const Document& document, pugi::xml_node node) {
  constexpr std::size_t kKnown = std::size(kKnownVariations);
  constexpr std::size_t kMostAttributes = 2000;
  if (static_cast<std::size_t>(std::ranges::distance(node.attributes())) > kMostAttributes)
    document.refuse(node, "", fmt::format("a transform may have up to {} attributes", kMostAttributes));
  std::set<std::string_view> names;
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (!names.insert(attribute.name()).second)
      document.refuse(node, attribute.name(), fmt::format("{:.60} is given twice", attribute.name()));
  }
  // Old files give the weights by number, all in one list or as the only one.
  std::vector<double> weights = document.numbers(node, "var", 0, kKnown - 1);
  weights.resize(kKnown);
  if (node.attribute("var1"))
    weights[static_cast<std::size_t>(document.number(node, "var1", 0, 0, kKnown - 2))] = 1;

  for (const pugi::xml_attribute attribute : node.attributes()) {
    // Apophysis's linear3D is linear, seen from above.
    const std::string_view name =
        attribute.name() == std::string_view("linear3D") ? "linear" : attribute.name();
    if (const auto* known = std::ranges::find(kKnownVariations, name, &KnownVariation::name);
        known != std::end(kKnownVariations)) {
      weights[static_cast<std::size_t>(known - kKnownVariations)] +=
          document.number(node, attribute.name(), 0);
    } else if (is_a_weight(attribute.value()) && std::ranges::count(kOtherAttributes, name) == 0 &&
               !is_parameter(node, name)) {
      document.refuse(node, attribute.name(),
                      fmt::format("the variation \"{:.60}\" is not one of the 49 that polykern has", name));
    }
  }
  std::vector<Variation> variations;
  for (std::size_t number = 0; number < kKnown; ++number) {
    if (weights[number] != 0) variations.push_back(variation_of(document, node, number, weights[number]));
  }
  return variations;
}

// A file lists them by columns.
Affine affine_of(const Document& document, pugi::xml_node node, const char* name) {
  if (!node.attribute(name)) return kIdentity;
  const std::vector<double> listed = document.numbers(node, name, 6, 6);
  return {listed[0], listed[2], listed[4], listed[1], listed[3], listed[5]};
}

Transform transform_of(const Document& document, pugi::xml_node node, std::size_t index) {
  Transform transform{
      .weight = document.number(node, "weight", 0, 0),
      .colour =
          node.attribute("color") ? document.numbers(node, "color", 1, 2)[0] : static_cast<double>(index % 2),
      .colour_speed = document.number(node, "color_speed", (1 - document.number(node, "symmetry", 0)) / 2),
      .opacity = std::min(document.number(node, "opacity", 1, 0), 1.0),
      .before = affine_of(document, node, "coefs"),
      .after = affine_of(document, node, "post"),
      .variations = variations_of(document, node),
      .xaos = document.numbers(node, "chaos", 0, 4 * kMostTransforms)};
  if (node.attribute("plotmode").value() == std::string_view("off")) transform.opacity = 0;
  if (std::ranges::any_of(transform.xaos, [](double factor) { return factor < 0; }))
    document.refuse(node, "chaos", "chaos must not be negative");
  return transform;
}

// Turns by each multiple of a whole turn over `kind`, and for a negative kind a mirror too.
void add_symmetry(int kind, std::vector<Transform>& transforms) {
  const auto add = [&](const Affine& map) {
    transforms.push_back({.weight = 1, .colour_speed = 0, .before = map, .variations = {{0, 1}}});
  };
  if (kind < 0) add({-1, 0, 0, 0, 1, 0});
  for (int turn = 1; turn < std::abs(kind); ++turn) {
    const std::complex<double> spin = std::polar(1.0, 2 * std::numbers::pi * turn / std::abs(kind));
    add({spin.real(), -spin.imag(), 0, spin.imag(), spin.real(), 0});
  }
}

}  // namespace

void read_transforms(const Document& document, pugi::xml_node flame, Genome& genome) {
  for (const pugi::xml_node node : flame.children()) {
    const std::string_view name = node.name();
    if (name == "xform") genome.transforms.push_back(transform_of(document, node, genome.transforms.size()));
    if (name == "symmetry")
      add_symmetry(static_cast<int>(document.number(node, "kind", 1, -200, 200)), genome.transforms);
    if (name == "finalxform" && document.number(node, "enabled", 1) != 0) {
      if (genome.final) document.refuse(node, "", "a flame has only one final transform");
      genome.final = transform_of(document, node, genome.transforms.size());
    }
    if (genome.transforms.size() > kMostTransforms)
      document.refuse(node, "", fmt::format("a flame may have up to {} transforms", kMostTransforms));
  }
  if (std::ranges::none_of(genome.transforms,
                           [](const Transform& transform) { return transform.weight > 0; }))
    document.refuse(flame, "", "this flame has no <xform> with a weight");
}

}  // namespace polykern::workloads::flame
