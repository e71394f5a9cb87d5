#include "runtime/core/worker.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <polykern/process.hpp>
#include <thread>

#include "runtime/core/log.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/installation.hpp"

namespace polykern {

POLYKERN_JSON(RuntimeOptions, cache_folder, tuning_file, threads, memory_limit, zero_copy, guard_zones, trace,
              probe_drivers, worker)

namespace core {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostPrinted = 16 * kMiB;

void write_message(const fs::path& path, const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  os::write_file(path, bytes);
}

Json read_message(const fs::path& path) {
  return fs::exists(path) ? Json::from_cbor(os::read_file(path)) : Json();
}

std::string start_of(const fs::path& path) {
  os::InputFile file(path);
  std::string text(std::min(file.size(), kMostPrinted), '\0');
  text.resize(file.read(std::as_writable_bytes(std::span(text))));
  return text;
}

// An error crosses as its place in the list. Any other becomes a DeviceError.
template <class... Kinds>
struct ErrorKinds {
  static std::size_t index_of(const std::exception& error) {
    const std::array matches{(dynamic_cast<const Kinds*>(&error) != nullptr)...};
    return std::ranges::find(matches, true) - matches.begin();
  }
  [[noreturn]] static void rethrow(std::size_t index, const std::string& message) {
    ((index-- == 0 ? throw Kinds(message) : void()), ...);
    throw DeviceError(message);
  }
};
using WorkerErrors = ErrorKinds<InputError, UnsupportedError, BuildError, OutOfMemoryError, CheckError>;

}  // namespace

const Json& Worker::Reply::output() const {
  if (message.contains("error")) WorkerErrors::rethrow(message.at("kind"), message.at("error"));
  return message.at("output");
}

Worker::Worker(RuntimeOptions options) : options_(std::move(options)) {
  if (options_.worker.empty())
    options_.worker = os::installed_file(std::string("polykern-worker") + os::kProgramSuffix);
  if (std::error_code ignored; !fs::exists(options_.worker, ignored)) {
    throw UnsupportedError(
        fmt::format("the worker program {} is missing: reinstall polykern, or set "
                    "RuntimeOptions::worker to the polykern command",
                    options_.worker.string()));
  }
}

os::Process Worker::process_for(const Request& request) const {
  const LogLevel level = !request.shows_errors || !logs(LogLevel::info)
                             ? LogLevel::off  // the caller has given the same warnings
                         : logs(LogLevel::debug) ? LogLevel::debug
                                                 : LogLevel::info;
  fs::remove(folder() / "reply");
  fs::remove(folder() / "paused");
  write_message(folder() / "request",
                {{"task", request.task}, {"input", request.input}, {"options", options_}, {"log", level}});
  os::Process process{request.wrapper,     request.variables,
                      folder() / "output", request.shows_errors ? "" : folder() / "errors",
                      request.seconds,     request.stop};
  process.variables.emplace(os::kTemporaryVariable,
                            folder().string());  // so that one that dies leaves nothing behind
  process.words.insert(process.words.end(), {options_.worker.string(), "worker", folder().string()});
  return process;
}

Worker::Session::Session(const Worker& worker, const Request& request)
    : worker_(worker), process_(worker.process_for(request)), child_(process_) {}

std::optional<Worker::Reply> Worker::Session::resume() {
  const fs::path& folder = worker_.folder();
  if (is_paused_) fs::remove(folder / "paused");
  const std::optional<std::string> failure = child_.wait([&] { return fs::exists(folder / "paused"); });
  is_paused_ = !failure;
  if (is_paused_) return std::nullopt;

  Reply reply{.failure = *failure, .printed = start_of(process_.output)};
  if (!process_.errors.empty()) reply.errors = start_of(process_.errors);
  if (!fs::exists(folder / "started") && !reply.failure.starts_with("hung")) {
    throw UnsupportedError(fmt::format("{} did not start as the worker of polykern {}{}{}",
                                       worker_.options_.worker.string(), version(),
                                       reply.errors.empty() ? "" : ":\n", trimmed(reply.errors)));
  }
  if (reply.failure.empty()) reply.message = read_message(folder / "reply");
  if (reply.failure.empty() && reply.message.is_null()) reply.failure = "ended its process";
  return reply;
}

Worker::Reply Worker::run(const Request& request) const {
  Session session(*this, request);
  while (true) {
    if (std::optional<Reply> reply = session.resume()) return std::move(*reply);
  }
}

Json Worker::checkpoint() const { return read_message(folder() / "checkpoint"); }

void Task::save_checkpoint(const Json& state) const { write_message(folder / "checkpoint", state); }

void Task::pause() const {
  os::write_file(folder / "paused", "");
  while (fs::exists(folder / "paused")) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

Device Task::device_in(const Runtime& runtime, const std::string& id) {
  try {
    return runtime.device(id);
  } catch (const UnsupportedError& error) {
    throw DeviceError(fmt::format("{} is missing in the worker: {}", id, error.what()));
  }
}

void serve(const fs::path& folder, const std::function<Json(const Task&)>& perform) {
  os::bind_to_parent();
  const Json request = Json::from_cbor(os::read_file(folder / "request"));
  os::write_file(folder / "started", "");
  set_log_level(request.at("log"));
  Json reply;
  try {
    reply["output"] = perform({request.at("task"), request.at("input"), request.at("options"), folder});
  } catch (const std::exception& error) {
    reply = {{"kind", WorkerErrors::index_of(error)}, {"error", error.what()}};
  }
  write_message(folder / "reply", reply);
  std::fflush(nullptr);
  exit_now(0);
}

}  // namespace core
}  // namespace polykern
