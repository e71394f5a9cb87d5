#include "console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/process.hpp>
#include <utility>

namespace polykern::cli {
namespace {

constexpr double kProgressSeconds = 0.1;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void Console::write(std::FILE* stream, std::string_view text) const {
  if (muted_) return;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  clear_progress();
  if (!json_) write(results_, text);
}

void Console::summary(std::string_view line) {
  if (!quiet_) print(std::string(line) + '\n');
}

void Console::add(const std::string& key, Json value) {
  const std::scoped_lock lock(mutex_);
  fields_[key] = std::move(value);
}

void Console::add_json(std::string_view object) {
  const std::scoped_lock lock(mutex_);
  fields_.update(Json::parse(object));
}

// Only in the first line, since a compiler's log may follow, with the user's own text.
std::string Console::with_flags(std::string_view message) const {
  std::string text(message);
  for (const auto& [name, flag] : spellings_) {
    for (std::size_t at = 0; (at = text.find(name)) < text.find('\n');) text.replace(at, name.size(), flag);
  }
  return text;
}

std::vector<Result> Console::with_flags(std::vector<Result> results) const {
  for (Result& result : results) result.message = with_flags(result.message);
  return results;
}

void Console::note(std::string_view message) {
  const std::string text = with_flags(message);
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(notes_, text) != 0) return;
  notes_.emplace_back(text);
  clear_progress();
  if (!quiet_ && !is_json_on_standard_error()) write(stderr, fmt::format("polykern: {}\n", text));
}

std::vector<std::string> Console::notes() {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

void Console::progress(std::string_view label, double fraction) {
  constexpr std::size_t kWidth = 24;
  const std::scoped_lock lock(mutex_);
  if (quiet_ || closed_ || now() < next_progress_at_ || !standard_error_is_terminal()) return;
  const bool is_first = next_progress_at_ == 0;
  next_progress_at_ = now() + kProgressSeconds;
  if (is_first) return;
  const auto filled = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth);
  write(stderr, fmt::format("\r\033[K[{:<{}}] {:3.0f}% {:.44}", std::string(filled, '='), kWidth,
                            100 * fraction, label));
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (std::exchange(progress_shown_, false)) write(stderr, "\r\033[K");
}

bool Console::close(std::string_view error) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(closed_, true)) return true;
  clear_progress();
  if (!error.empty() && !is_json_on_standard_error())
    write(stderr, fmt::format("polykern: error: {}\n", with_flags(error)));
  if (json_) {
    fields_["notes"] = notes_;
    if (!error.empty()) fields_["error"] = with_flags(error);
    write(results_, fields_.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  }
  if (std::ferror(stdout) == 0) return true;
  write(stderr, "polykern: error: cannot write to standard output\n");
  return false;
}

}  // namespace polykern::cli
