#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace polykern::core {

class Signal;

/// A timeline of builds, transfers and kernels.
class Trace {
 public:
  enum class Track { build, upload, download, kernel, copy, wait };

  explicit Trace(bool enabled) : enabled_(enabled) {}
  bool enabled() const { return enabled_; }

  /// Something that the host saw start at `start`, and that ends now.
  void add(const std::string& device, Track track, std::string name, double start, std::size_t bytes = 0);
  /// Something whose start and duration are both known.
  void add_span(const std::string& device, Track track, std::string name, double start, double seconds,
                std::size_t bytes = 0);
  /// A kernel, whose duration is read from its signal later.
  void add_kernel(const std::string& device, std::string name, std::shared_ptr<Signal> signal);

  /// A worker's timeline, as its `to_json` gave it.
  void add_timeline(std::string json);

  /// Waits for the recorded kernels, and returns the timeline in Chrome's trace format.
  std::string to_json();

 private:
  struct Span {
    std::string device;
    Track track;
    std::string name;
    double start;
    double seconds;
    std::size_t bytes;
    std::shared_ptr<Signal> signal;
    bool is_queued = false;  // `start` is when it was launched
  };

  void resolve_until(std::size_t end);

  bool enabled_;
  std::mutex mutex_;
  std::vector<Span> spans_;
  std::vector<std::string> timelines_;
  std::size_t resolved_ = 0;
};

}  // namespace polykern::core
