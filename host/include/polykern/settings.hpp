#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <polykern/dtype.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace polykern {

/// Describes one named choice, such as a workload's `size`. The command makes a flag of it.
struct Setting {
  enum class Kind { optional, required, repeated, toggle };
  std::string name;     ///< In lower case, with underscores.
  std::string value{};  ///< What the help calls its value, such as "FILE".
  std::string help{};
  Kind kind = Kind::optional;
  bool positional = false;
  std::vector<std::string> choices{};  ///< Words that its value may be, for a shell to complete.
};

/// Choices by name, as text. Each reader throws InputError, naming the setting, for a bad value.
class POLYKERN_API Settings {
 public:
  Settings() = default;
  Settings(std::initializer_list<std::pair<std::string, std::string>> values);

  void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }
  bool has(const std::string& name) const { return values_.contains(name); }
  const std::map<std::string, std::vector<std::string>>& all() const { return values_; }

  /// Every value of a setting that may be repeated.
  std::vector<std::string> texts(const std::string& name) const;
  std::string text(const std::string& name, std::string_view otherwise = {}) const;
  /// Trimmed, and in lower case.
  std::string word(const std::string& name, std::string_view otherwise = {}) const;
  /// The parts between commas.
  std::vector<std::string> list(const std::string& name) const;
  /// A whole number: "4096", "1e6" or "2^25".
  std::uint64_t count(const std::string& name, std::uint64_t otherwise = 0, std::uint64_t least = 0,
                      std::uint64_t most = UINT64_MAX) const;
  /// A finite number.
  double real(const std::string& name, double otherwise = 0) const;
  /// "256M", "2GiB", "1.5g" or plain bytes. The units are powers of 1024.
  std::uint64_t bytes(const std::string& name, std::uint64_t otherwise = 0) const;
  /// "1920x1080", in the order written.
  std::vector<std::size_t> extents(const std::string& name, std::string_view otherwise = {}) const;
  /// The index of the value among `choices`, in any letter case; 0 if the setting is absent.
  std::size_t choice(const std::string& name, const std::vector<std::string>& choices) const;
  /// The value of `precision`, which must be one of `allowed`.
  std::optional<DType> precision(const std::vector<DType>& allowed = {DType::f32, DType::f64}) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace polykern
