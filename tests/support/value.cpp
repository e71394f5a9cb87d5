#include "tests/support/value.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <polykern/error.hpp>

namespace polykern::test {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDeepestNesting = 64;

template <class Kind>
const Kind& require(const JsonValue& value, std::string_view name) {
  if (const Kind* held = std::get_if<Kind>(&value.data)) return *held;
  throw InputError(fmt::format("expected {}, found {:.60}", name, json_text(value)));
}

Json encode(const JsonValue& value) {
  return std::visit(
      []<class Kind>(const Kind& held) -> Json {
        if constexpr (std::is_same_v<Kind, std::monostate>) {
          return nullptr;
        } else if constexpr (std::is_same_v<Kind, double>) {
          return std::isfinite(held) ? Json(held)
                                     : Json(std::isnan(held) ? "nan"
                                            : held > 0       ? "inf"
                                                             : "-inf");
        } else if constexpr (std::is_same_v<Kind, JsonList>) {
          Json items = Json::array();
          for (const JsonValue& item : held) items.push_back(encode(item));
          return items;
        } else if constexpr (std::is_same_v<Kind, JsonRecord>) {
          Json fields = Json::object();
          for (const JsonField& field : held) fields[field.key] = encode(field.value);
          return fields;
        } else {
          return held;
        }
      },
      value.data);
}

JsonValue decode(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    JsonList items;
    for (const Json& item : json) items.push_back(decode(item));
    return items;
  }
  if (!json.is_object()) return {};
  JsonRecord fields;
  for (const auto& [key, item] : json.items()) fields.push_back({key, decode(item)});
  return fields;
}

}  // namespace

double JsonValue::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&data)) return static_cast<double>(*whole);
  return require<double>(*this, "a number");
}

const std::string& JsonValue::text() const { return require<std::string>(*this, "text"); }
const JsonList& JsonValue::list() const { return require<JsonList>(*this, "a list"); }
const JsonRecord& JsonValue::record() const { return require<JsonRecord>(*this, "an object"); }

const JsonValue* JsonValue::find(std::string_view key) const {
  if (const JsonRecord* fields = std::get_if<JsonRecord>(&data)) {
    for (const JsonField& field : *fields) {
      if (field.key == key) return &field.value;
    }
  }
  return nullptr;
}

const JsonValue& JsonValue::operator[](std::string_view key) const {
  if (const JsonValue* found = find(key)) return *found;
  throw InputError(fmt::format("the key \"{}\" is missing", key));
}

std::string write_json(const JsonValue& value) {
  return encode(value).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

JsonValue read_json(std::string_view text, std::string_view origin) {
  const auto within_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepestNesting)
      throw InputError(fmt::format("{} nests more than {} deep", origin, kDeepestNesting));
    return true;
  };
  try {
    return decode(Json::parse(text, within_depth));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is not valid JSON: {}", origin, error.what()));
  }
}

std::string json_text(const JsonValue& value) {
  if (const auto* text = std::get_if<std::string>(&value.data)) return *text;
  if (const auto* real = std::get_if<double>(&value.data))
    return std::isnan(*real) ? "nan" : fmt::format("{}", *real);
  return encode(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace polykern::test
