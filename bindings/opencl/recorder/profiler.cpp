#include "bindings/opencl/recorder/profiler.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

namespace polykern::recording {
namespace {

// Drivers slow down with many live events.
constexpr std::size_t kMostIncoming = 128;
// Often enough to follow the drift between the clocks.
constexpr std::uint64_t kCommandsBetweenClockReadings = 64;
constexpr std::size_t kMostIdleQueues = 16;
constexpr std::chrono::milliseconds kReadingPeriod{1};
constexpr std::chrono::milliseconds kLongestReadingPeriod{32};  // while the program launches nothing
// In a run with more commands, the program's thread reads times only after a wait that dwarfs their cost.
constexpr std::uint64_t kFewCommands = 1000;
constexpr std::uint64_t kLongWaitNanoseconds = 20'000'000;
constexpr std::uint64_t kPatienceNanoseconds = 100'000'000;

}  // namespace

std::uint32_t Profiler::index_of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return journal_.index_of(name);
}

std::uint32_t Profiler::index_of(cl_device_id device) {
  if (device == nullptr) return 0;
  const std::string name = trimmed(query_text(layer.next(device).clGetDeviceInfo, device, CL_DEVICE_NAME));
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = devices_.try_emplace(device);
  if (is_new) {
    const unsigned number = ++namesakes_[name];
    known->second = journal_.index_of(number == 1 ? name : name + " #" + std::to_string(number));
  }
  return known->second;
}

void Profiler::add_kernel(cl_kernel kernel) {
  if (kernel == nullptr) return;
  const std::string name = query_text(layer.next(kernel).clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  const std::scoped_lock lock(mutex_);
  kernels_[kernel] = journal_.index_of(name);
}

void Profiler::add_queue(cl_command_queue queue, std::optional<Properties> asked) {
  const auto get = layer.next(queue).clGetCommandQueueInfo;
  const std::uint32_t device = index_of(query<cl_device_id>(get, queue, CL_QUEUE_DEVICE));
  const auto flags = query<cl_command_queue_properties>(get, queue, CL_QUEUE_PROPERTIES);
  if (asked) hides_any_ = true;
  const std::scoped_lock lock(mutex_);
  queues_[queue] = {device, (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0, std::move(asked)};
}

std::optional<Profiler::Properties> Profiler::hidden_profiling(cl_command_queue queue) {
  const std::scoped_lock lock(mutex_);
  const auto found = queues_.find(queue);
  return found == queues_.end() ? std::nullopt : found->second.asked;
}

void Profiler::add_call(const Record& record) {
  const std::scoped_lock lock(mutex_);
  journal_.append(record);
}

void Profiler::add_command(cl_command_queue queue, cl_event event, Record record, cl_kernel kernel) {
  std::unique_lock lock(mutex_);
  auto known = queues_.find(queue);
  if (known == queues_.end()) {  // an extension made it
    lock.unlock();
    add_queue(queue, std::nullopt);
    lock.lock();
    known = queues_.find(queue);
  }
  record.device = known->second.device;
  if (kernel != nullptr) record.name = kernels_[kernel];
  const bool relates_clocks = known->second.commands++ % kCommandsBetweenClockReadings == 0;
  incoming_.push_back({queue, event, journal_.append(record), relates_clocks, known->second.is_in_order});
  commands_.store(commands_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (may_use_thread_ && !std::exchange(has_reader_, true)) start_reader();
  const bool is_due = !may_use_thread_ && incoming_.size() >= kMostIncoming;
  const cl_event spent = spent_.empty() ? nullptr : spent_.back();
  if (spent != nullptr) spent_.pop_back();
  lock.unlock();
  if (spent != nullptr) layer.next(spent).clReleaseEvent(spent);
  if (is_due) collect();
  if (record.blocks) after_wait(record.returned - record.called);
}

template <class Work>
void Profiler::in_turn(Work work) {
  if (has_exited_ || !take_turn()) return;
  if (!has_exited_) work();
  is_collecting_.clear(std::memory_order_release);
}

void Profiler::start_reader() {
  // It inherits this mask, so that signals go to the program's own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([this] {
    std::uint64_t seen = 0;
    for (auto period = kReadingPeriod;;) {
      std::this_thread::sleep_for(period);
      const std::uint64_t count = commands_;
      const bool is_idle = std::exchange(seen, count) == count;
      in_turn([&] {
        read_all(Search::up_to_first_running);
        if (is_idle) release_spent();
      });
      period = is_idle ? std::min(2 * period, kLongestReadingPeriod) : kReadingPeriod;
    }
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Profiler::after_wait(std::uint64_t length) {
  if (!may_use_thread_ || commands_ <= kFewCommands || length >= kLongWaitNanoseconds) collect(Search::all);
}

void Profiler::at_exit() {
  collect(Search::all);
  has_exited_ = true;
  if (take_turn()) is_collecting_.clear();  // so the reader has left the driver
}

// The one who has the turn may be inside the driver, waiting for this very thread, so it is not awaited for
// ever.
bool Profiler::take_turn() {
  for (const std::uint64_t deadline = now() + kPatienceNanoseconds;
       is_collecting_.test_and_set(std::memory_order_acquire);) {
    if (now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

// False if the command has yet to end.
bool Profiler::read_times(const Unread& command) const {
  const cl_icd_dispatch& driver = layer.next(command.event);
  const auto time = [&](cl_profiling_info name) {
    return query<cl_ulong>(driver.clGetEventProfilingInfo, command.event, name);
  };
  if (query<cl_int>(driver.clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
    return false;
  if (command.record == nullptr) return true;
  if (command.relates_clocks) command.record->queued = time(CL_PROFILING_COMMAND_QUEUED);
  command.record->started = time(CL_PROFILING_COMMAND_START);
  command.record->ended = time(CL_PROFILING_COMMAND_END);
  return true;
}

void Profiler::collect(Search search) {
  in_turn([&] {
    read_all(search);
    release_spent();
  });
}

void Profiler::release_spent() {
  std::unique_lock lock(mutex_);
  const std::vector<cl_event> events = std::exchange(spent_, {});
  lock.unlock();
  for (const cl_event event : events) layer.next(event).clReleaseEvent(event);
}

void Profiler::read_all(Search search) {
  {
    const std::scoped_lock lock(mutex_);
    taken_.swap(incoming_);
  }
  for (const Unread& command : taken_) running_[command.queue].push_back(command);
  taken_.clear();
  std::vector<cl_event> read;
  const auto has_ended = [&](const Unread& command) {
    if (!read_times(command)) return false;
    read.push_back(command.event);
    return true;
  };
  for (auto& [queue, commands] : running_) {
    while (!commands.empty() && has_ended(commands.front())) commands.pop_front();
    if (search == Search::all && !commands.empty() && !commands.front().is_in_order)
      std::erase_if(commands, has_ended);
  }
  if (running_.size() > kMostIdleQueues)
    std::erase_if(running_, [](const auto& queue) { return queue.second.empty(); });
  const std::scoped_lock lock(mutex_);
  spent_.insert(spent_.end(), read.begin(), read.end());
}

void Profiler::after_fork(bool in_child) {
  if (in_child) {
    journal_.leave_parents_files();
    incoming_.clear();
    spent_.clear();
    has_reader_ = false;
    // A thread that is gone may have left these half changed, so they are abandoned, not cleared.
    std::construct_at(&taken_);
    std::construct_at(&running_);
    is_collecting_.clear();
  }
  mutex_.unlock();
}

}  // namespace polykern::recording
