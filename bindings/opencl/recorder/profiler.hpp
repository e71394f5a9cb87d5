#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "bindings/opencl/recorder/journal.hpp"
#include "bindings/opencl/recorder/layer.hpp"

namespace polykern::recording {

/// What the hooks of `profile` share. A command costs one lock and two look-ups by handle. Its event is kept,
/// and another thread reads the timestamps, which on a GPU costs about as much as a launch. Later commands
/// release it: from that other thread, a release takes locks on which the program's thread then sleeps.
class Profiler {
 public:
  /// Without `may_use_thread`, the program's own threads read them in batches.
  Profiler(const char* folder, bool may_use_thread) : journal_(folder), may_use_thread_(may_use_thread) {}

  Layer layer;

  std::uint32_t index_of(const std::string& name);
  std::uint32_t index_of(cl_device_id device);
  void add_kernel(cl_kernel kernel);

  /// `asked` has the properties as the program listed them, if it did not ask for profiling.
  using Properties = std::vector<cl_queue_properties>;
  void add_queue(cl_command_queue queue, std::optional<Properties> asked);
  std::optional<Properties> hidden_profiling(cl_command_queue queue);
  bool hides_any_profiling() const { return hides_any_; }

  /// A call that is not a command of a queue.
  void add_call(const Record& record);
  /// Takes over a reference to the event. The record's name is that of `kernel`, if there is one.
  void add_command(cl_command_queue queue, cl_event event, Record record, cl_kernel kernel);

  /// Calls `enqueue` with a place for an event, and records the command if that succeeds. `enqueue` may then
  /// add to the record.
  template <class Enqueue>
  cl_int command(cl_command_queue queue, cl_event* wanted, Record& record, cl_kernel kernel,
                 Enqueue enqueue) {
    const cl_icd_dispatch& driver = layer.next(queue);
    cl_event own = nullptr;
    record.called = now();
    const cl_int code = enqueue(driver, wanted != nullptr ? wanted : &own);
    if (record.returned == 0) record.returned = now();
    if (code != CL_SUCCESS) return code;
    if (wanted != nullptr) driver.clRetainEvent(*wanted);
    add_command(queue, wanted != nullptr ? *wanted : own, record, kernel);
    return code;
  }

  /// Which commands of an out-of-order queue to ask about. There may be very many.
  enum class Search : std::uint8_t { up_to_first_running, all };
  /// Reads the times of the commands that have ended, and releases their events.
  void collect(Search search = Search::up_to_first_running);
  /// The program has waited for so many nanoseconds. A crash now should lose no times, where that is cheap.
  void after_wait(std::uint64_t length);
  /// The last collection. The driver may be gone after it.
  void at_exit();

  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  struct Queue {
    std::uint32_t device;
    bool is_in_order;
    std::optional<Properties> asked;
    std::uint64_t commands = 0;
  };
  struct Unread {
    cl_command_queue queue;
    cl_event event;
    Record* record;
    bool relates_clocks;
    bool is_in_order;
  };

  bool read_times(const Unread& command) const;
  void read_all(Search search);
  void release_spent();
  template <class Work>
  void in_turn(Work work);
  bool take_turn();
  void start_reader();

  std::mutex mutex_;
  Journal journal_;
  // A handle that is used again replaces its entry, so releases need no hook.
  std::unordered_map<cl_kernel, std::uint32_t> kernels_;
  std::unordered_map<cl_command_queue, Queue> queues_;
  std::unordered_map<cl_device_id, std::uint32_t> devices_;
  std::unordered_map<std::string, unsigned> namesakes_;
  std::vector<Unread> incoming_;
  std::vector<cl_event> spent_;  // read, and not yet released
  std::atomic<bool> hides_any_ = false;
  std::atomic<std::uint64_t> commands_ = 0;
  const bool may_use_thread_;
  bool has_reader_ = false;
  std::atomic<bool> has_exited_ = false;

  // Whoever sets the flag owns the rest, and uses them without the lock.
  std::atomic_flag is_collecting_;
  std::vector<Unread> taken_;
  std::unordered_map<cl_command_queue, std::deque<Unread>> running_;
};

/// Set before any hook is installed, and never freed.
inline Profiler* profiler = nullptr;

void add_transfer_hooks(cl_icd_dispatch& hooks);
void add_build_hooks(cl_icd_dispatch& hooks);

}  // namespace polykern::recording
