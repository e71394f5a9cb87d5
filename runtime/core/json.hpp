#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace polykern::core {

/// Keys stay in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Indented. NaN and the infinities become the strings "nan", "inf" and "-inf".
std::string json_text(Json json);
/// Throws InputError, naming `origin`.
Json parse_json(std::string_view text, std::string_view origin);
/// Throws the InputError for a file from a later release.
[[noreturn]] void refuse_schema(std::string_view origin, const Json& schema, std::uint64_t newest);

template <class T>
void read_if_present(const Json& object, const char* key, T& value) {
  if (object.contains(key)) object.at(key).get_to(value);
}

}  // namespace polykern::core

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
  static void from_json(const ordered_json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

#define POLYKERN_JSON_EACH(action, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))
#define POLYKERN_JSON_WRITE(member) json[#member] = value.member;
#define POLYKERN_JSON_READ(member) core::read_if_present(json, #member, value.member);

/// Binds a struct to a JSON object whose keys are its members' names. Use it in the struct's namespace.
#define POLYKERN_JSON(Type, ...)                               \
  inline void to_json(core::Json& json, const Type& value) {   \
    POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, __VA_ARGS__)       \
  }                                                            \
  inline void from_json(const core::Json& json, Type& value) { \
    POLYKERN_JSON_EACH(POLYKERN_JSON_READ, __VA_ARGS__)        \
  }
