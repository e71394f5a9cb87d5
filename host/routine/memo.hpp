#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace polykern::routines {

/// The inputs of a computation as one string of bytes. A short one does not allocate.
class MemoKey {
 public:
  MemoKey& operator<<(std::uint64_t number) {
    std::memcpy(extend(sizeof number), &number, sizeof number);
    return *this;
  }
  MemoKey& operator<<(std::string_view text) {
    // Most texts are a few bytes, for which a call of memcpy costs more than the copy.
    char* next = extend(text.size() + 1);
    for (const char letter : text) *next++ = letter;
    *next = '\0';
    return *this;
  }
  /// Any bytes, with no mark of where they end.
  void append(std::string_view bytes) { bytes_.append(bytes); }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  char* extend(std::size_t count) {
    bytes_.resize(bytes_.size() + count);
    return bytes_.end() - count;
  }

  fmt::memory_buffer bytes_;
};

/// Results that every call of a routine would otherwise work out again. Threads may share it.
template <class Value>
class Memo {
 public:
  /// `make` runs without the lock, and is asked again next time if it throws.
  template <class Make>
  Value get(const MemoKey& key, Make make) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = values_.find(key.view()); found != values_.end()) return found->second;
    }
    Value made = make();
    const std::scoped_lock lock(mutex_);
    if (values_.size() == kMostValues) values_.clear();
    return values_.emplace(key.view(), std::move(made)).first->second;
  }

 private:
  // Tuning, or a new Runtime for each job, brings keys without end.
  static constexpr std::size_t kMostValues = 1024;

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, Value, Hash, std::equal_to<>> values_;
};

}  // namespace polykern::routines
