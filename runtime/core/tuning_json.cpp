#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/json.hpp"
#include "runtime/core/kernel_tuning.hpp"
#include "runtime/core/tuning.hpp"

namespace polykern::core {
namespace {

using Texts = std::vector<std::string>;

constexpr std::uint64_t kSchema = 1;

// An unknown key is refused: to pass over it would make the match fit devices that it was not meant for.
DeviceMatch match_from(const Json& parent, const char* key, std::string_view origin) {
  DeviceMatch match;
  const std::map<std::string, std::string*> fields{{"device", &match.device},
                                                   {"architecture", &match.architecture},
                                                   {"vendor", &match.vendor},
                                                   {"type", &match.type},
                                                   {"backend", &match.backend}};
  if (!parent.contains(key)) return match;
  for (const auto& [name, value] : parent.at(key).get_ref<const Json::object_t&>()) {
    if (!fields.contains(name))
      throw InputError(fmt::format("{} is damaged: \"{}\" has the unknown key \"{}\"", origin, key, name));
    value.get_to(*fields.at(name));
  }
  return match;
}

void check_schema(const Json& schema, std::string_view origin) {
  if (!schema.is_number_unsigned() || schema == 0)
    throw InputError(fmt::format("{} is damaged: its schema is not a whole number from 1", origin));
  if (schema.get<std::uint64_t>() > kSchema) refuse_schema(origin, schema, kSchema);
}

// Reads the list under `key` of a versioned document, an item at a time.
template <class Reader>
auto read_list(std::string_view text, std::string_view origin, const char* key, Reader read_item,
               bool is_optional = false) {
  std::vector<decltype(read_item(Json()))> items;
  try {
    const Json document = Json::parse(text);
    check_schema(document.at("schema"), origin);
    if (is_optional && !document.contains(key)) return items;
    for (const Json& item : document.at(key).get_ref<const Json::array_t&>())
      items.push_back(read_item(item));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", origin, error.what()));
  }
  return items;
}

}  // namespace

std::vector<TuningEntry> parse_tuning(std::string_view text, std::string_view origin) {
  return read_list(text, origin, "entries", [&](const Json& item) {
    return TuningEntry{.routine = item.at("routine"),
                       .devices = match_from(item, "for", origin),
                       .traits = item.value("when", Texts()),
                       .variant = item.at("variant"),
                       .parameters = item.value("parameters", Parameters())};
  });
}

std::vector<KernelTuning> parse_kernel_tuning(std::string_view text, std::string_view origin) {
  const auto read_item = [&](const Json& item) {
    return KernelTuning{.kernel = item.at("kernel"),
                        .source = item.at("source"),
                        .files = item.value("files", Texts()),
                        .devices = match_from(item, "for", origin),
                        .defines = item.at("defines").get<std::map<std::string, std::string>>(),
                        .local = item.value("local", "")};
  };
  return read_list(text, origin, "kernels", read_item, true);
}

std::vector<Variant> parse_variants(std::string_view text, std::string_view origin) {
  return read_list(text, origin, "variants", [&](const Json& item) {
    Variant variant{.name = item.at("name"),
                    .backends = item.value("backends", Texts()),
                    .needs = match_from(item, "needs", origin),
                    .only_for = item.value("only_for", Texts())};
    const Json parameters = item.value("parameters", Json::object());
    for (const auto& [name, parameter] : parameters.items())
      variant.parameters.push_back(
          {name, parameter.at("default"), parameter.value("try", std::vector<std::int64_t>())});
    return variant;
  });
}

}  // namespace polykern::core
