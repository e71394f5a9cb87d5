#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <nlohmann/json.hpp>
#include <polykern/results.hpp>
#include <string_view>

namespace polykern::cli {

using Json = nlohmann::ordered_json;

/// The command's two streams. Results go to standard output, as text or as one JSON object; notes, progress
/// and errors go to standard error. Threads may share it.
class Console {
 public:
  explicit Console(bool json) : json_(json) {}
  void set_quiet(bool quiet) { quiet_ = quiet; }

  /// From now on results go to standard error too, since standard output is a program's.
  void leave_standard_output() { results_ = stderr; }

  /// Drops everything, errors too: for every rank but the root.
  void mute(bool muted = true) { muted_ = muted; }

  /// A result, as text. Under --json it is dropped: `add` the same facts.
  void print(std::string_view text);
  /// As `print` of one line, which --quiet drops too.
  void summary(std::string_view line);
  void add(const std::string& key, Json value);
  /// Adds every key of an object that the library has written.
  void add_json(std::string_view object);

  /// The library's messages name a setting as `size`. From now on, notes and errors show this in its place.
  void spell(const std::string& name, const std::string& flag) { spellings_['`' + name + '`'] = flag; }
  std::string with_flags(std::string_view message) const;
  std::vector<Result> with_flags(std::vector<Result> results) const;
  /// Something the user might not expect. Each is said once, and listed in the JSON under `notes`.
  void note(std::string_view text);
  std::vector<std::string> notes();
  /// A line that rewrites itself, on a terminal only, once work has lasted a moment.
  void progress(std::string_view label, double fraction);

  /// Prints, once, the JSON, and the error if there is one. False if standard output failed.
  bool close(std::string_view error = {});

 private:
  void write(std::FILE* stream, std::string_view text) const;
  void clear_progress();
  bool is_json_on_standard_error() const { return json_ && results_ == stderr; }

  const bool json_;
  std::atomic<std::FILE*> results_{stdout};
  bool quiet_ = false;
  std::atomic<bool> muted_{false};
  std::mutex mutex_;
  bool closed_ = false;
  std::map<std::string, std::string> spellings_;
  Json fields_{{"schema", 1}, {"version", version()}};
  std::vector<std::string> notes_;
  double next_progress_at_ = 0;
  bool progress_shown_ = false;
};

}  // namespace polykern::cli
