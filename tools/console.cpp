#include "tools/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <polykern/runtime.hpp>
#include <utility>

#include "runtime/core/clock.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cli {
namespace {

constexpr int kSchema = 1;
constexpr double kProgressSeconds = 0.1;

}  // namespace

void Console::write(std::FILE* stream, std::string_view text) const {
  if (muted_) return;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  clear_progress();
  if (!json_) write(stdout, text);
}

void Console::summary(std::string_view line) {
  if (!quiet_) print(std::string(line) + '\n');
}

void Console::add(const io::Record& fields) {
  const std::scoped_lock lock(mutex_);
  fields_.insert(fields_.end(), fields.begin(), fields.end());
}

void Console::note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(notes_, text) != 0) return;
  notes_.emplace_back(text);
  clear_progress();
  if (!quiet_) write(stderr, fmt::format("polykern: {}\n", text));
}

std::vector<std::string> Console::notes() {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

void Console::progress(std::string_view label, double fraction) {
  constexpr std::size_t kWidth = 24;
  const std::scoped_lock lock(mutex_);
  if (quiet_ || closed_ || core::now() < next_progress_at_ || !os::standard_error_is_terminal()) return;
  const bool is_first = next_progress_at_ == 0;
  next_progress_at_ = core::now() + kProgressSeconds;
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
  if (!error.empty()) write(stderr, fmt::format("polykern: error: {}\n", error));
  if (json_) {
    fields_.insert(fields_.begin(), {{"schema", kSchema}, {"version", version()}});
    fields_.push_back({"notes", notes_});
    if (!error.empty()) fields_.push_back({"error", error});
    write(stdout, io::to_json(fields_));
  }
  if (std::ferror(stdout) == 0) return true;
  write(stderr, "polykern: error: cannot write to standard output\n");
  return false;
}

}  // namespace polykern::cli
