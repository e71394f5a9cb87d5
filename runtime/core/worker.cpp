#include "runtime/core/worker.hpp"

#include <algorithm>
#include <cstdio>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/interrupt.hpp"

namespace polykern::core {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostPrinted = 16 * kMiB;

fs::path default_command() {
  fs::path found = os::installed_command();
  if (found.empty())
    throw UnsupportedError("the polykern command is not installed: give its path as RuntimeOptions::worker");
  return found;
}

std::string start_of(const fs::path& path) {
  os::InputFile file(path);
  std::string text(std::min(file.size(), kMostPrinted), '\0');
  text.resize(file.read(std::as_writable_bytes(std::span(text))));
  return text;
}

}  // namespace

Worker::Worker(fs::path command) : command_(command.empty() ? default_command() : std::move(command)) {}

Worker::Answer Worker::run(const Order& order) const {
  fs::remove(folder() / "reply");
  os::write_file(folder() / "request", order.request);
  os::Process process{order.wrapper,       order.variables,
                      folder() / "output", order.shows_errors ? "" : folder() / "errors",
                      order.seconds,       order.stop};
  process.words.insert(process.words.end(), {command_, "worker", order.task, folder()});
  Answer answer{.failure = os::run(process)};
  if (answer.failure.empty() && !fs::exists(folder() / "reply")) answer.failure = "ended its process";
  if (answer.failure.empty()) answer.reply = os::read_file(folder() / "reply");
  answer.printed = start_of(process.output);
  if (!order.shows_errors) answer.errors = start_of(process.errors);
  return answer;
}

void Worker::serve(const fs::path& folder, const std::function<std::string(const std::string&)>& reply_to) {
  os::bind_to_parent();
  os::write_file(folder / "reply", reply_to(os::read_file(folder / "request")));
  std::fflush(nullptr);
  os::exit_now(0);
}

}  // namespace polykern::core
