#include "command.hpp"

#include <cstdio>
#include <polykern/error.hpp>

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
  for (const Dependency& dependency : dependencies_) {
    Command& earlier = *dependency.command;
    if (!earlier.is_issued_) earlier.add_dependent(*this);
    if (earlier.status_ > CL_COMPLETE && (!goes_to_stream() || earlier.device_ != device_))
      would_block = true;
  }
  if (--unissued_ != 0) return;
  if (would_block && !caller_will_wait) return run_on_worker();
  if (const std::optional<Failure> failure = run()) throw Failure(*failure);
}

void Command::add_dependent(Command& later) {
  const std::scoped_lock lock(mutex_);
  if (is_issued_) return;
  dependents_.push_back(later.shared_from_this());
  ++later.unissued_;
}

void Command::run_on_worker() {
  device_->worker.post([command = shared_from_this()] { command->run(); });
}

bool Command::follows_in_stream(const Command& earlier) const {
  return goes_to_stream() && earlier.device_ == device_ && earlier.place_in_stream_ != 0;
}

// False if one in its wait list failed.
bool Command::await_dependencies() {
  bool may_run = true;
  for (const auto& [earlier, passes_failure] : std::exchange(dependencies_, {})) {
    const cl_int status = follows_in_stream(*earlier) ? earlier->status_.load() : earlier->wait();
    if (status < 0 && passes_failure) may_run = false;
  }
  return may_run;
}

std::optional<Failure> Command::run() noexcept {
  std::optional<Failure> failure;
  cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  try {
    if (await_dependencies()) {
      if (is_timed_) times_.submitted = nanoseconds_at();
      advance(goes_to_stream() ? CL_SUBMITTED : CL_RUNNING);
      std::unique_lock turn(turns_mutex, std::defer_lock);
      if (takes_turns_) turn.lock();
      if (goes_to_stream()) {
        issue_to_stream();
      } else if (work_.run) {
        end_ = work_.run();
        if (work_.prints) std::fflush(stdout);
      }
      if (is_timed_) times_.ended = nanoseconds_at();
      status = goes_to_stream() ? CL_SUBMITTED : CL_COMPLETE;
    }
  } catch (...) {
    failure = report_failure();
    status = failure->code;
  }
  work_.run = nullptr;  // first, so that the program's release of a buffer after its wait is the last one
  advance(status);
  mark_issued();
  return failure;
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
void Command::advance(cl_int status) {
  std::vector<Callback> due;
  {
    const std::scoped_lock lock(mutex_);
    if (status_ <= CL_COMPLETE || status >= status_) return;
    status_ = status;
    for (Callback& callback : std::exchange(callbacks_, {}))
      (callback.status >= status ? due : callbacks_).push_back(std::move(callback));
  }
  std::ranges::stable_sort(due, std::greater(), &Callback::status);
  for (const Callback& callback : due) callback.call(status < 0 ? status : callback.status);
}

void Command::mark_issued() {
  std::unique_lock lock(mutex_);
  is_issued_ = true;
  const std::vector<std::shared_ptr<Command>> dependents = std::move(dependents_);
  const bool needs_watching = !callbacks_.empty();
  lock.unlock();
  issued_.notify_all();
  if (needs_watching) watch();
  for (const std::shared_ptr<Command>& dependent : dependents) {
    if (--dependent->unissued_ == 0) dependent->run_on_worker();
  }
}

void Command::watch() {
  device_->watcher.post([command = shared_from_this()] { command->wait(); });
}

bool Command::set_by_user(cl_int status) {
  if (is_set_by_user_.test_and_set()) return false;
  advance(status);
  mark_issued();
  return true;
}

cl_int Command::wait() {
  if (!is_issued_) {
    std::unique_lock lock(mutex_);
    issued_.wait(lock, [&] { return is_issued_.load(); });
  }
  if (status_ <= CL_COMPLETE) return status_;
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
  return status_;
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
