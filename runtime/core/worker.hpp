#pragma once

#include <functional>

#include "runtime/os/process.hpp"

namespace polykern::core {

/// Work that may crash or hang, done by `polykern worker TASK FOLDER` under a deadline. The request and the
/// reply are files in that folder, so nothing that a driver or kernel prints can spoil them.
class Worker {
 public:
  struct Order {
    std::string task;
    std::string request;
    double seconds = 0;
    os::Variables variables;
    std::vector<std::string> wrapper;  ///< A program to run it under, with its options.
    bool shows_errors = false;         ///< Its standard error is ours.
    std::stop_token stop;
  };

  struct Answer {
    std::string failure;  ///< Such as "crashed (Aborted)"; empty if it replied.
    std::string reply;
    std::string printed;  ///< The start of its standard output.
    std::string errors;   ///< And of its standard error.
  };

  /// With an empty path: the command that is installed with the library, else the one on PATH.
  explicit Worker(std::filesystem::path command);

  /// For other files that pass between the two.
  const std::filesystem::path& folder() const { return folder_.path(); }
  Answer run(const Order& order) const;

  /// The other end. It skips the drivers' exit handlers, which may crash too.
  [[noreturn]] static void serve(const std::filesystem::path& folder,
                                 const std::function<std::string(const std::string&)>& reply_to);

 private:
  std::filesystem::path command_;
  os::ScratchFolder folder_;
};

}  // namespace polykern::core
