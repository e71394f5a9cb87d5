#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <polykern/dtype.hpp>
#include <string>
#include <vector>

namespace polykern::io {

/// Flags as they were typed, by name ("--size"). Each reader throws InputError, naming the flag, for a bad
/// value.
class Settings {
 public:
  Settings() = default;
  Settings(std::initializer_list<std::pair<std::string, std::string>> flags);

  void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }
  bool has(const std::string& name) const { return values_.contains(name); }

  const std::map<std::string, std::vector<std::string>>& all() const { return values_; }
  /// Every value of a flag that may be repeated.
  std::vector<std::string> texts(const std::string& name) const;
  std::string text(const std::string& name, std::string_view otherwise = {}) const;
  std::uint64_t count(const std::string& name, std::uint64_t otherwise, std::uint64_t least = 0,
                      std::uint64_t most = UINT64_MAX) const;
  double real(const std::string& name, double otherwise) const;
  /// The index of the value among `choices`, in any letter case; 0 if the flag is absent.
  std::size_t choice(const std::string& name, const std::vector<std::string>& choices) const;
  /// The value of --precision, which must be one of `allowed`.
  std::optional<DType> precision(const std::vector<DType>& allowed = {DType::f32, DType::f64}) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// `what` names the flag in the message.
/// A whole number: "4096", "1e6" or "2^25".
std::uint64_t parse_count(std::string_view text, std::string_view what);
/// A finite number.
double parse_real(std::string_view text, std::string_view what);
/// "256M", "2GiB", "1.5g" or plain bytes. The units are powers of 1024.
std::uint64_t parse_bytes(std::string_view text, std::string_view what);
/// "1920x1080", in the order written.
std::vector<std::size_t> parse_extents(std::string_view text, std::string_view what);

}  // namespace polykern::io
