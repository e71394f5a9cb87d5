#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace polykern::test {

struct JsonValue;
struct JsonField;
using JsonList = std::vector<JsonValue>;
/// Fields in the order they were added.
using JsonRecord = std::vector<JsonField>;

/// What JSON can hold. It keeps the JSON library, which is slow to compile, to one file.
struct JsonValue {
  JsonValue() = default;
  JsonValue(bool flag);
  template <std::integral Integer>
  JsonValue(Integer number);
  JsonValue(double number);
  JsonValue(const char* text);
  JsonValue(std::string_view text);
  JsonValue(std::string text);
  JsonValue(JsonList list);
  JsonValue(JsonRecord record);
  template <class Item>
  JsonValue(const std::vector<Item>& items);

  // These throw InputError if the value is of another kind, or has no such field.
  double number() const;
  const std::string& text() const;
  const JsonList& list() const;
  const JsonRecord& record() const;
  const JsonValue& operator[](std::string_view key) const;
  /// Null if this is not a record with that field.
  const JsonValue* find(std::string_view key) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, JsonList, JsonRecord> data;
};

struct JsonField {
  std::string key;
  JsonValue value;
};

// Defined here because clang needs JsonField to be complete.
inline JsonValue::JsonValue(bool flag) : data(flag) {}
template <std::integral Integer>
JsonValue::JsonValue(Integer number) : data(static_cast<std::int64_t>(number)) {}
inline JsonValue::JsonValue(double number) : data(number) {}
inline JsonValue::JsonValue(const char* text) : data(std::string(text)) {}
inline JsonValue::JsonValue(std::string_view text) : data(std::string(text)) {}
inline JsonValue::JsonValue(std::string text) : data(std::move(text)) {}
inline JsonValue::JsonValue(JsonList list) : data(std::move(list)) {}
inline JsonValue::JsonValue(JsonRecord record) : data(std::move(record)) {}
template <class Item>
JsonValue::JsonValue(const std::vector<Item>& items) : data(JsonList(items.begin(), items.end())) {}

/// JSON has no NaN or infinity, so those become the strings "nan", "inf" and "-inf".
std::string write_json(const JsonValue& value);
/// Throws InputError, naming `origin`.
JsonValue read_json(std::string_view text, std::string_view origin);
/// A scalar as a person would write it.
std::string json_text(const JsonValue& value);

}  // namespace polykern::test
