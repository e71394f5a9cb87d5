#include "host/workloads/flame/flam3.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>
#include <sstream>

#include "host/io/number.hpp"
#include "host/workloads/drawing/drawing.hpp"
#include "host/workloads/flame/flam3_parts.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::flame {
namespace {

// It is stored in the picture.
constexpr std::size_t kLongestGenome = core::kMiB;

std::vector<pugi::xml_node> flames_in(const Document& document, const std::filesystem::path& origin) {
  std::vector<pugi::xml_node> flames = document.all("flame");
  if (flames.empty()) throw InputError(origin.string() + " has no <flame>");
  return flames;
}

void read_view(const Document& document, pugi::xml_node flame, Genome& genome) {
  if (flame.attribute("size")) {
    const std::vector<double> sides = document.numbers(flame, "size", 2, 2);
    if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > drawing::kLongestSide)
      document.refuse(flame, "size",
                      fmt::format("size must be two numbers from 1 to {}", drawing::kLongestSide));
    genome.width = static_cast<std::size_t>(sides[0]);
    genome.height = static_cast<std::size_t>(sides[1]);
  }
  if (flame.attribute("center")) {
    const std::vector<double> centre = document.numbers(flame, "center", 2, 2);
    genome.centre = {centre[0], centre[1]};
  }
  // Zooming adds points too, so that as many land in view.
  const double magnification = std::exp2(document.number(flame, "zoom", 0, -30, 30));
  genome.scale = document.number(flame, "scale", genome.scale, 1e-9, 1e12) * magnification;
  genome.quality =
      document.number(flame, "quality", genome.quality, 1e-6, 1e9) * magnification * magnification;
  genome.rotation = document.number(flame, "rotate", 0);
  const char* oversample = flame.attribute("supersample") ? "supersample" : "oversample";
  genome.oversample =
      static_cast<std::uint32_t>(document.number(flame, oversample, 1, 1, drawing::kMostSamples));
}

void read_tone(const Document& document, pugi::xml_node flame, Genome& genome) {
  const auto read = [&](const char* name, double& value, double least, double most) {
    value = document.number(flame, name, value, least, most);
  };
  read("brightness", genome.brightness, 0, 1e9);
  read("contrast", genome.contrast, 1e-6, 1e6);
  read("gamma", genome.gamma, 0.01, 1000);
  read("gamma_threshold", genome.gamma_threshold, 0, 1e6);
  read("vibrancy", genome.vibrancy, -100, 100);
  read("highlight_power", genome.highlight_power, -1e6, 1e6);
  read("filter", genome.filter_radius, 0, 16);
  read("estimator_radius", genome.estimator_radius, 0, 100);
  read("estimator_minimum", genome.estimator_minimum, 0, 100);
  read("estimator_curve", genome.estimator_curve, 0, 100);
  if (flame.attribute("background"))
    std::ranges::copy(document.numbers(flame, "background", 3, 3), genome.background.begin());
  genome.blends_palette = flame.attribute("palette_mode").value() == std::string_view("linear");
}

Genome genome_in(const Document& document, pugi::xml_node flame) {
  Genome genome;
  read_view(document, flame, genome);
  read_tone(document, flame, genome);
  read_transforms(document, flame, genome);
  genome.palette = own_palette(document, flame);
  return genome;
}

pugi::xml_node chosen_flame(const std::vector<pugi::xml_node>& flames, const std::filesystem::path& path,
                            std::string_view which) {
  if (which.empty()) return flames.front();
  if (const auto number = io::number_from<std::size_t>(which); number && *number < flames.size())
    return flames[*number];
  std::vector<std::string> names;
  for (const pugi::xml_node flame : flames) {
    const std::string_view name = flame.attribute("name").value();
    if (name == which) return flame;
    if (!name.empty()) names.emplace_back(name);
  }
  throw InputError(fmt::format("{} has no flame \"{}\"; give `flame` a number from 0 to {}{}{:.300}",
                               path.string(), which, flames.size() - 1, names.empty() ? "" : ", or one of ",
                               core::joined(names)));
}

// A copy with only what is read, and so without the flame's history of edits.
std::string xml_of(pugi::xml_node flame, const std::vector<drawing::Colour>& added_palette) {
  pugi::xml_document copy;
  const auto copy_element = [](pugi::xml_node from, pugi::xml_node parent) {
    pugi::xml_node to = parent.append_child(from.name());
    for (const pugi::xml_attribute attribute : from.attributes()) to.append_copy(attribute);
    if (*from.child_value() != '\0') to.text() = from.child_value();
    return to;
  };
  pugi::xml_node root = copy_element(flame, copy);
  for (const pugi::xml_node node : flame.children()) {
    if (node.type() == pugi::node_element && node.name() != std::string_view("edit"))
      copy_element(node, root);
  }
  std::string digits;
  for (const drawing::Colour& colour : added_palette) digits += fmt::format("{:02x}", fmt::join(colour, ""));
  if (!digits.empty()) root.append_child("palette").text() = digits.c_str();
  std::ostringstream text;
  root.print(text, "");
  return text.str();
}

}  // namespace

std::size_t count_flames(const std::filesystem::path& path) { return flames_in(Document(path), path).size(); }

std::string read_genome(const std::filesystem::path& path, std::string_view which, bool has_other_palette,
                        const Monitor& monitor) {
  const Document document(path);
  const std::vector<pugi::xml_node> flames = flames_in(document, path);
  const pugi::xml_node flame = chosen_flame(flames, path, which);
  const bool needs_palette = genome_in(document, flame).palette.empty() && !has_other_palette;
  if (which.empty() && flames.size() > 1) {
    monitor.notice(fmt::format("{} has {} flames, and this is the first; `flame` picks another, or all",
                               path.string(), flames.size()));
  }
  if (const std::string_view shape = flame.attribute("filter_shape").as_string("gaussian");
      shape != "gaussian")
    monitor.notice(
        fmt::format("{}: the filter is gaussian, not {:.40}", document.place(flame, "filter_shape"), shape));

  for (const char* name : {"cam_pitch", "cam_yaw", "cam_perspective", "cam_dof"}) {
    if (flame.attribute(name).as_double() != 0)
      monitor.notice(fmt::format("{}: {} is not applied, so the flame is seen flat, from above",
                                 document.place(flame, name), name));
  }
  if (flame.attribute("soloxform").as_int(-1) >= 0)
    monitor.notice(document.place(flame, "soloxform") +
                   ": soloxform is not applied, so every transform is drawn");

  std::vector<drawing::Colour> palette;
  if (needs_palette) palette = numbered_palette(document, flame, monitor);
  std::string xml = xml_of(flame, palette);
  if (xml.size() > kLongestGenome)
    document.refuse(flame, "", fmt::format("a flame may take up to {}", describe_bytes(kLongestGenome)));
  return xml;
}

Genome parse_genome(const std::string& xml) {
  const std::filesystem::path origin = "the stored flame";
  const Document document(origin, xml);
  Genome genome = genome_in(document, flames_in(document, origin).front());
  if (genome.palette.empty()) genome.palette = drawing::Palette("", 0).gradient(kPaletteSize);
  return genome;
}

}  // namespace polykern::workloads::flame
