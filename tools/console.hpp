#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <string_view>

#include "host/io/value.hpp"

namespace polykern::cli {

/// The command's two streams. Results go to standard output, as text or as one JSON object; notes, progress
/// and errors go to standard error. Threads may share it.
class Console {
 public:
  explicit Console(bool json) : json_(json) {}
  void set_quiet(bool quiet) { quiet_ = quiet; }

  /// Drops everything, errors too: for the ranks that do not speak.
  void mute(bool muted = true) { muted_ = muted; }

  /// A result, as text. Under --json it is dropped: `add` the same facts.
  void print(std::string_view text);
  /// As `print` of one line, which --quiet drops too.
  void summary(std::string_view line);
  void add(const io::Record& fields);
  /// Something the user might not expect. Each is said once, and listed in the JSON under `notes`.
  void note(std::string_view text);
  std::vector<std::string> notes();
  /// A line that rewrites itself, on a terminal only, once work has lasted a moment.
  void progress(std::string_view label, double fraction);

  /// Says the last words, once: the JSON, and the error if there is one. False if standard output failed.
  bool close(std::string_view error = {});

 private:
  void write(std::FILE* stream, std::string_view text) const;
  void clear_progress();

  const bool json_;
  bool quiet_ = false;
  std::atomic<bool> muted_{false};
  std::mutex mutex_;
  bool closed_ = false;
  io::Record fields_;
  std::vector<std::string> notes_;
  double next_progress_at_ = 0;
  bool progress_shown_ = false;
};

}  // namespace polykern::cli
