#pragma once

#include <polykern/runtime.hpp>

#include "runtime/core/json.hpp"
#include "runtime/os/process.hpp"

// Work that may crash or hang runs in `WORKER worker FOLDER`, under a deadline. The request, the latest
// checkpoint and the reply are files in that folder, so nothing that a driver or kernel prints can corrupt
// them. They are CBOR, which keeps NaNs, and paths that are not UTF-8.

namespace polykern::core {

class Worker {
 public:
  struct Request {
    std::string task;
    Json input;
    double seconds = 0;
    os::Variables variables;
    std::vector<std::string> wrapper;  ///< A program to run it under, with its options.
    bool shows_errors = false;         ///< Its standard error and log level are ours.
    std::stop_token stop;
  };
  struct Reply {
    std::string failure;  ///< Such as "crashed (Aborted)"; empty if it replied.
    std::string printed;  ///< The start of its standard output.
    std::string errors;   ///< And of its standard error.
    Json message;

    /// What the task returned. Rethrows what it threw.
    const Json& output() const;
  };

  /// A request in progress, for workers that take turns. The time that it spends paused does not count.
  class Session {
   public:
    Session(const Worker& worker, const Request& request);
    /// Lets the task go on until it calls `Task::pause`, or ends with a reply.
    std::optional<Reply> resume();

   private:
    const Worker& worker_;
    os::Process process_;
    os::Child child_;
    bool is_paused_ = false;
  };

  /// Its tasks get these options. Throws UnsupportedError if there is no worker program.
  explicit Worker(RuntimeOptions options);

  /// For other files that pass between the two.
  const std::filesystem::path& folder() const { return folder_.path(); }
  Reply run(const Request& request) const;
  /// The last one that the task saved, however it ended; null if it saved none.
  Json checkpoint() const;

 private:
  os::Process process_for(const Request& request) const;

  RuntimeOptions options_;
  os::ScratchFolder folder_;
};

/// The worker's side of a request.
struct Task {
  std::string name;
  Json input;
  RuntimeOptions options;
  std::filesystem::path folder;

  void save_checkpoint(const Json& state) const;
  /// Waits until the caller resumes it.
  void pause() const;
  /// The caller has seen that device, so its absence here is a DeviceError.
  static Device device_in(const Runtime& runtime, const std::string& id);
};

/// Replies and ends the process. It skips the drivers' exit handlers, which may crash too.
[[noreturn]] void serve(const std::filesystem::path& folder, const std::function<Json(const Task&)>& perform);

}  // namespace polykern::core
