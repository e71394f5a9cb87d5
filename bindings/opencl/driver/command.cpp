#include "command.hpp"

#include <cstdio>
#include <polykern/error.hpp>

#include "callbacks.hpp"
#include "queue.hpp"

namespace polykern::icd {
namespace {

// A buffer moves between devices whole. Where a context has several memories, commands take turns, or two
// that wrote different sub-buffers would undo each other.
std::mutex turns_mutex;

}  // namespace

Command::Command(Queue& queue, Work work, bool is_timed)
    : queue_(queue.weak_from_this()),
      device_(&queue.device),
      work_(std::move(work)),
      is_timed_(is_timed),
      takes_turns_(queue.context->has_several_memories()) {
  if (is_timed) times_.queued = nanoseconds_at();
}

std::shared_ptr<Command> Command::end_of_stream(Queue& queue) {
  auto marker = std::make_shared<Command>(queue, Work(), false);
  marker->issue_to_stream();
  marker->status_ = CL_SUBMITTED;
  marker->is_issued_ = true;
  return marker;
}

void Command::submit(std::vector<Dependency> dependencies, bool caller_will_wait) {
  dependencies_ = std::move(dependencies);
  bool would_block = takes_turns_ || (work_.kind != Work::Kind::marker && !goes_to_stream());
  for (const auto& [earlier, passes_failure] : dependencies_) {
    if (!earlier->is_issued_) earlier->add_dependent({shared_from_this(), passes_failure});
    const cl_int status = earlier->status_;
    if (status < 0 && passes_failure) fail_with_dependents(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if (status > CL_COMPLETE && (!goes_to_stream() || earlier->device_ != device_)) would_block = true;
  }
  if (--unissued_ != 0) return;
  if (would_block && !caller_will_wait) return run_on_worker();
  if (const std::optional<Failure> failure = run()) throw Failure(*failure);
}

void Command::add_dependent(const Dependency& later) {
  const std::scoped_lock lock(mutex_);
  if (is_issued_) return;
  dependents_.push_back(later);
  ++later.command->unissued_;
}

void Command::run_on_worker() {
  const bool has_copy_engines = device_->is_asynchronous();
  Worker& worker = has_copy_engines && work_.kind == Work::Kind::read    ? device_->reader
                   : has_copy_engines && work_.kind == Work::Kind::write ? device_->writer
                                                                         : device_->worker;
  worker.post([command = shared_from_this()] { command->run(); });
}

bool Command::follows_in_stream(const Command& earlier) const {
  return goes_to_stream() && earlier.device_ == device_ && earlier.place_in_stream_ != 0;
}

void Command::await_dependencies(bool trusts_stream) {
  for (const auto& [earlier, passes_failure] : dependencies_) {
    if (!trusts_stream || !follows_in_stream(*earlier)) earlier->await_end();
    if (earlier->status_ < 0 && passes_failure)
      fail_with_dependents(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
}

std::optional<Failure> Command::run() noexcept {
  std::optional<Failure> failure;
  try {
    await_dependencies(true);
    if (status_ > CL_COMPLETE) perform();
  } catch (...) {
    failure = report_failure();
    fail_with_dependents(failure->code);
  }
  if (status_ < 0) await_dependencies(false);  // it is not in the stream, and the next one follows it alone
  dependencies_.clear();
  work_.run = nullptr;  // first, so that the program's release of a buffer after its wait is the last one
  if (!goes_to_stream()) advance(CL_COMPLETE);
  mark_issued();
  return failure;
}

void Command::perform() {
  if (is_timed_) times_.submitted = nanoseconds_at();
  advance(goes_to_stream() ? CL_SUBMITTED : CL_RUNNING);
  std::unique_lock turn(turns_mutex, std::defer_lock);
  if (takes_turns_) turn.lock();
  if (goes_to_stream()) return issue_to_stream();
  if (work_.run) end_ = work_.run();
  if (work_.prints) std::fflush(stdout);
  if (is_timed_) times_.ended = nanoseconds_at();
}

void Command::issue_to_stream() {
  Device::Stream& stream = device_->stream;
  const std::scoped_lock lock(stream.mutex);
  const bool needs_marks = is_timed_ && work_.kind != Work::Kind::launch;
  if (needs_marks) start_ = stream.last = device_->engine.mark();
  if (work_.run) stream.last = work_.run();
  if (work_.run && needs_marks) stream.last = device_->engine.mark();
  end_ = stream.last;
  place_in_stream_ = ++stream.issued;
  if (work_.prints) stream.last_to_print = place_in_stream_;
}

Failure Command::report_failure() const {
  Failure failure = current_failure();
  if (const auto queue = queue_.lock()) {
    queue->note_failure(failure);
  } else {
    complain(failure.reason);
  }
  return failure;
}

// Statuses only fall, and stop at CL_COMPLETE or an error.
bool Command::advance(cl_int status) {
  const std::scoped_lock lock(mutex_);
  if (status_ <= CL_COMPLETE || status >= status_) return false;
  status_ = status;
  std::ranges::stable_sort(callbacks_, {}, &Callback::status);
  for (; !callbacks_.empty() && callbacks_.back().status >= status; callbacks_.pop_back())
    call_back(
        std::bind_front(std::move(callbacks_.back().call), status < 0 ? status : callbacks_.back().status));
  if (status < 0) changed_.notify_all();
  return true;
}

// They fail at once, but keep their places in their queues.
void Command::fail_with_dependents(cl_int code) {
  for (std::vector pending{shared_from_this()}; !pending.empty();
       code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    const std::shared_ptr<Command> command = std::move(pending.back());
    pending.pop_back();
    if (!command->advance(code)) continue;
    const std::scoped_lock lock(command->mutex_);
    for (const auto& [later, passes_failure] : command->dependents_) {
      if (passes_failure) pending.push_back(later);
    }
  }
}

void Command::mark_issued() {
  std::unique_lock lock(mutex_);
  is_issued_ = true;
  const std::vector<Dependency> dependents = std::move(dependents_);
  const bool needs_watching = !callbacks_.empty();
  lock.unlock();
  changed_.notify_all();
  if (needs_watching) watch();
  for (const Dependency& dependent : dependents) {
    if (--dependent.command->unissued_ == 0) dependent.command->run_on_worker();
  }
}

void Command::watch() {
  device_->watcher.post([command = shared_from_this()] { command->await_end(); });
}

bool Command::set_by_user(cl_int status) {
  if (is_set_by_user_.test_and_set()) return false;
  status < 0 ? fail_with_dependents(status) : void(advance(status));
  mark_issued();
  return true;
}

cl_int Command::wait() {
  if (!is_issued_) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_issued_ || status_ < 0; });
  }
  if (is_issued_) await_end();
  return status_;
}

void Command::await_end() {
  if (!is_issued_) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_issued_.load(); });
  }
  if (status_ <= CL_COMPLETE) return;
  std::atomic<std::uint64_t>& retired = device_->stream.retired;
  try {
    if (retired < place_in_stream_) end_.wait();
    if (retired < device_->stream.last_to_print) {
      device_->engine.mark().wait();  // CUDA hands over what was printed only in a blocking wait
      std::fflush(stdout);
    }
    for (std::uint64_t known = retired;
         known < place_in_stream_ && !retired.compare_exchange_weak(known, place_in_stream_);) {
    }
    advance(CL_COMPLETE);
  } catch (...) {
    advance(report_failure().code);
  }
}

cl_int Command::status() {
  if (!is_issued_ || status_ <= CL_COMPLETE) return status_;
  try {
    if (device_->stream.retired < place_in_stream_ && !end_.done()) return status_;
  } catch (const Error&) {
    // Waiting reports it.
  }
  return wait();
}

void Command::when(cl_int status, std::function<void(cl_int)> callback) {
  std::unique_lock lock(mutex_);
  const cl_int reached = status_;
  if (reached <= status) {
    lock.unlock();
    return callback(reached < 0 ? reached : status);
  }
  callbacks_.push_back({status, std::move(callback)});
  if (is_issued_) watch();
}

Command::Times Command::times() {
  std::call_once(has_device_times_, [&] {
    times_.started = times_.submitted;
    if (work_.kind != Work::Kind::launch && place_in_stream_ == 0) return;
    const bool is_launch = work_.kind == Work::Kind::launch;
    const cl_ulong started = nanoseconds_at((is_launch ? end_ : start_).start_time());
    const double length =
        is_launch ? 1e9 * end_.seconds()
                  : static_cast<double>(nanoseconds_at(end_.start_time())) - static_cast<double>(started);
    times_.started = std::max(started, times_.submitted);
    times_.ended = times_.started + static_cast<cl_ulong>(std::max(length, 0.0));
  });
  return times_;
}

}  // namespace polykern::icd
