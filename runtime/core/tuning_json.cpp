#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <polykern/error.hpp>

#include "runtime/core/tuning.hpp"

namespace polykern::core {
namespace {

using nlohmann::json;
using Texts = std::vector<std::string>;

constexpr int kSchema = 1;

DeviceMatch match_from(const json& parent, const char* key) {
  const json fields = parent.value(key, json::object());
  return {.device = fields.value("device", ""),
          .architecture = fields.value("architecture", ""),
          .vendor = fields.value("vendor", ""),
          .type = fields.value("type", ""),
          .backend = fields.value("backend", "")};
}

// Reads the list under `key` of a versioned document, an item at a time.
template <class Reader>
auto read_list(std::string_view text, std::string_view origin, const char* key, Reader read_item) {
  std::vector<decltype(read_item(json()))> items;
  try {
    const json document = json::parse(text);
    if (const int schema = document.at("schema"); schema > kSchema) {
      throw InputError(fmt::format("{} has schema {}, and this polykern reads up to {}: upgrade polykern",
                                   origin, schema, kSchema));
    }
    for (const json& item : document.at(key).get_ref<const json::array_t&>())
      items.push_back(read_item(item));
  } catch (const json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", origin, error.what()));
  }
  return items;
}

}  // namespace

std::vector<TuningEntry> parse_tuning(std::string_view text, std::string_view origin) {
  return read_list(text, origin, "entries", [](const json& item) {
    return TuningEntry{.routine = item.at("routine"),
                       .devices = match_from(item, "for"),
                       .traits = item.value("when", Texts()),
                       .variant = item.at("variant"),
                       .parameters = item.value("parameters", Parameters())};
  });
}

std::vector<Variant> parse_variants(std::string_view text, std::string_view origin) {
  return read_list(text, origin, "variants", [](const json& item) {
    Variant variant{.name = item.at("name"),
                    .backends = item.at("backends"),
                    .needs = match_from(item, "needs"),
                    .only_for = item.value("only_for", Texts())};
    const json parameters = item.value("parameters", json::object());
    for (const auto& [name, parameter] : parameters.items()) {
      variant.defaults[name] = parameter.at("default");
      variant.space[name] = parameter.value("try", std::vector<std::int64_t>());
    }
    return variant;
  });
}

}  // namespace polykern::core
