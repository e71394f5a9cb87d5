#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace polykern::io {

struct Value;
struct Field;
using List = std::vector<Value>;
/// Fields in the order they were added.
using Record = std::vector<Field>;

/// What JSON can hold. It keeps the JSON library, which is slow to compile, to one file.
struct Value {
  Value() = default;
  Value(bool flag);
  template <std::integral Integer>
  Value(Integer number);
  Value(double number);
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text);
  Value(List list);
  Value(Record record);
  template <class Item>
  Value(const std::vector<Item>& items);

  // These throw InputError if the value is of another kind, or has no such field.
  double number() const;
  const std::string& text() const;
  const List& list() const;
  const Record& record() const;
  const Value& operator[](std::string_view key) const;
  /// Null if this is not a record with that field.
  const Value* find(std::string_view key) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Record> data;
};

struct Field {
  std::string key;
  Value value;
};

// Defined here because clang needs Field to be complete.
inline Value::Value(bool flag) : data(flag) {}
template <std::integral Integer>
Value::Value(Integer number) : data(static_cast<std::int64_t>(number)) {}
inline Value::Value(double number) : data(number) {}
inline Value::Value(const char* text) : data(std::string(text)) {}
inline Value::Value(std::string_view text) : data(std::string(text)) {}
inline Value::Value(std::string text) : data(std::move(text)) {}
inline Value::Value(List list) : data(std::move(list)) {}
inline Value::Value(Record record) : data(std::move(record)) {}
template <class Item>
Value::Value(const std::vector<Item>& items) : data(List(items.begin(), items.end())) {}

/// JSON has no NaN or infinity, so those become the strings "nan", "inf" and "-inf".
std::string to_json(const Value& value);
/// Throws InputError, naming `origin`.
Value from_json(std::string_view text, std::string_view origin);
/// A scalar as a person would write it.
std::string to_text(const Value& value);

}  // namespace polykern::io
