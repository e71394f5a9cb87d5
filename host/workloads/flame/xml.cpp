#include "host/workloads/flame/xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/number.hpp"
#include "host/io/text_lines.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"

namespace polykern::workloads::flame {

Document::Document(const std::filesystem::path& path)
    : Document(path, io::read_text(path, 64 * core::kMiB)) {}

Document::Document(std::filesystem::path origin, std::string text)
    : origin_(std::move(origin)), text_(std::move(text)), parsed_(text_) {
  // pugixml skips a DOCTYPE, so it knows only XML's five escapes.
  const pugi::xml_parse_result result =
      tree_.load_buffer_inplace(parsed_.data(), parsed_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result)
    throw InputError(fmt::format("{}: the XML is damaged: {}", place_at(result.offset),
                                 core::lower_case(result.description())));
}

std::vector<pugi::xml_node> Document::all(std::string_view name) const {
  std::vector<pugi::xml_node> found;
  for (pugi::xml_node node = tree_.first_child(); node;) {
    if (node.name() == name) {
      found.push_back(node);
    } else if (node.first_child()) {
      node = node.first_child();
      continue;
    }
    while (node && !node.next_sibling()) node = node.parent();
    node = node.next_sibling();
  }
  return found;
}

std::vector<double> Document::numbers(pugi::xml_node node, const char* name, std::size_t least,
                                      std::size_t most) const {
  const std::string_view text = node.attribute(name).value();
  std::vector<double> values;
  for (const std::string& word : core::words(text))
    values.push_back(io::number_from<double>(word).value_or(NAN));
  if (values.size() >= least && values.size() <= most &&
      std::ranges::all_of(values, [](double value) { return std::fabs(value) <= 1e30; }))
    return values;
  const std::string wanted = most == 1       ? "a number"
                             : least == most ? fmt::format("{} numbers", most)
                                             : fmt::format("{} to {} numbers", least, most);
  refuse(node, name, fmt::format("{} must be {}, not \"{:.80}\"", name, wanted, text));
}

double Document::number(pugi::xml_node node, const char* name, double otherwise, double least,
                        double most) const {
  if (!node.attribute(name)) return otherwise;
  const double value = numbers(node, name, 1, 1)[0];
  if (value < least || value > most)
    refuse(node, name, fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
  return value;
}

std::string Document::place(pugi::xml_node node, const char* attribute) const {
  const pugi::xml_attribute found = node.attribute(attribute);
  return place_at(found ? found.name() - parsed_.data() : node.offset_debug());
}

void Document::refuse(pugi::xml_node node, const char* attribute, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(node, attribute), cause));
}

std::string Document::place_at(std::ptrdiff_t offset) const {
  const std::ptrdiff_t last = std::max<std::ptrdiff_t>(std::ssize(text_) - 1, 0);
  return fmt::format(
      "{}:{}", origin_.string(),
      1 + std::count(text_.begin(), text_.begin() + std::clamp<std::ptrdiff_t>(offset, 0, last), '\n'));
}

}  // namespace polykern::workloads::flame
