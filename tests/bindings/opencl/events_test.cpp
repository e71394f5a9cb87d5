#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "tests/bindings/opencl/rig.hpp"

namespace polykern::test {
namespace {

cl_int status_of(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

std::future<cl_int> status_at(cl::Event event, cl_int status) {
  auto* const promise = new std::promise<cl_int>;
  std::future<cl_int> future = promise->get_future();
  event.setCallback(
      status,
      [](cl_event, cl_int reached, void* data) {
        std::unique_ptr<std::promise<cl_int>>(static_cast<std::promise<cl_int>*>(data))->set_value(reached);
      },
      promise);
  return future;
}

}  // namespace

TEST_CASE("a user event holds its queue back, with the arguments of that moment, and no other queue") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer held = rig.buffer_of({1});
    const cl::Buffer other = rig.buffer_of({2});
    cl::UserEvent gate(rig.context);
    cl::Kernel add = with_arguments(rig.kernel("add"), held, 10);
    cl::Event first;
    const std::vector<cl::Event> awaited{gate};
    rig.queue.enqueueNDRangeKernel(add, {}, 1, {}, &awaited, &first);
    int seen = 0;
    rig.queue.enqueueReadBuffer(held, CL_FALSE, 0, sizeof seen, &seen);

    const cl::CommandQueue free(rig.context, rig.device);
    free.enqueueNDRangeKernel(with_arguments(add, other, 5), {}, 1);
    int passed = 0;
    free.enqueueReadBuffer(other, CL_TRUE, 0, sizeof passed, &passed);
    CHECK(passed == 7);
    CHECK(status_of(first) == CL_QUEUED);
    CHECK(seen == 0);

    gate.setStatus(CL_COMPLETE);
    rig.queue.finish();
    CHECK(status_of(first) == CL_COMPLETE);
    CHECK(seen == 11);
  });
}

TEST_CASE("launches with no event keep their place among other commands") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer slow = rig.buffer_of({0});
    const cl::Buffer values = rig.buffer_of({0});
    const cl::Kernel spin = with_arguments(rig.kernel("spin"), slow, 100'000);
    const cl::Kernel add = with_arguments(rig.kernel("add"), values, 1);
    const cl::CommandQueue other(rig.context, rig.device);
    for (const int written : {10, 20, 30}) {
      rig.queue.enqueueNDRangeKernel(spin, {}, 1);
      rig.queue.enqueueWriteBuffer(values, CL_FALSE, 0, sizeof written, &written);
      rig.queue.enqueueNDRangeKernel(add, {}, 1);
      rig.queue.finish();
      rig.queue.enqueueNDRangeKernel(add, {}, 1);
      std::vector<cl::Event> marker(1);
      rig.queue.enqueueMarkerWithWaitList(nullptr, marker.data());
      int seen = 0;
      other.enqueueReadBuffer(values, CL_TRUE, 0, sizeof seen, &seen, &marker);
      CHECK(seen == written + 2);
    }
  });
}

TEST_CASE("a failure passes along wait lists, and the queue goes on") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer values = rig.buffer_of({0});
    cl::UserEvent gate(rig.context);
    const cl::Event first = rig.add(values, 1, {gate});
    const cl::Event second = rig.add(values, 10, {first});
    const cl::Event unrelated = rig.add(values, 100);
    std::future<cl_int> heard = status_at(second, CL_COMPLETE);
    gate.setStatus(-42);
    CHECK(error_of([&] { second.wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(status_of(gate) == -42);
    CHECK(status_of(first) < 0);
    CHECK(heard.get() < 0);
    CHECK(rig.contents(values) == Ints{100});
    CHECK(status_of(unrelated) == CL_COMPLETE);
    int value = 0;
    const std::vector failed{first};
    CHECK(error_of([&] { rig.queue.enqueueReadBuffer(values, CL_TRUE, 0, sizeof value, &value, &failed); }) ==
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

TEST_CASE("a failure does not wait for other dependencies, and the queue keeps its order") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer values = rig.buffer_of({0});
    cl::UserEvent failing(rig.context);
    cl::UserEvent pending(rig.context);
    const cl::Event before = rig.add(values, 1, {pending});
    const cl::Event doomed = rig.add(values, 10, {rig.add(values, 100, {pending, failing})});
    const cl::Event after = rig.add(values, 1000);
    failing.setStatus(-1);
    CHECK(error_of([&] { doomed.wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(status_of(after) == CL_QUEUED);
    pending.setStatus(CL_COMPLETE);
    after.wait();
    CHECK(status_of(before) == CL_COMPLETE);
    CHECK(rig.contents(values) == Ints{1001});
  });
}

TEST_CASE("a callback may want a lock that the waiter holds, and may block in the API") {
  on_every_rig([](const Rig& rig) {
    struct Shared {
      Shared(Rig given) : rig(std::move(given)), values(rig.buffer_of({0})) {}
      Rig rig;
      cl::Buffer values;
      std::mutex mutex;
      std::promise<Ints> seen;
    };
    auto shared = std::make_shared<Shared>(rig);
    std::future<Ints> seen = shared->seen.get_future();
    std::unique_lock lock(shared->mutex);
    cl::UserEvent gate(rig.context);
    cl::Event event = rig.add(shared->values, 1, {gate});
    event.setCallback(
        CL_COMPLETE,
        [](cl_event, cl_int, void* data) {
          const std::unique_ptr<std::shared_ptr<Shared>> kept(static_cast<std::shared_ptr<Shared>*>(data));
          Shared& state = **kept;
          const std::scoped_lock held(state.mutex);
          state.seen.set_value(state.rig.contents(state.values));
        },
        new std::shared_ptr(shared));
    rig.add(shared->values, 1);
    gate.setStatus(CL_COMPLETE);
    event.wait();
    rig.queue.finish();
    lock.unlock();
    CHECK(seen.get() == Ints{2});
  });
}

TEST_CASE("callbacks come, and a status changes, though nobody waits") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer values = rig.buffer_of({0});
    cl::UserEvent gate(rig.context);
    std::vector<std::future<cl_int>> heard;
    {
      const cl::Event released = rig.add(values, 1, {gate});
      for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
        heard.push_back(status_at(released, status));
    }
    gate.setStatus(CL_COMPLETE);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; ++status) CHECK(heard[status].get() == status);
    CHECK(status_at(rig.add(values, 1), CL_COMPLETE).get() == CL_COMPLETE);
    CHECK(status_at(gate, CL_COMPLETE).get() == CL_COMPLETE);

    const cl::CommandQueue untimed(rig.context, rig.device);
    cl::Event polled;
    untimed.enqueueNDRangeKernel(with_arguments(rig.kernel("add"), values, 1), {}, 1, {}, nullptr, &polled);
    while (status_of(polled) > CL_COMPLETE) std::this_thread::yield();
    CHECK(rig.contents(values) == Ints{3});
  });
}

TEST_CASE("out of order, a command passes one that waits, but not a barrier") {
  on_every_rig([](const Rig& rig) {
    const cl::CommandQueue queue(rig.context, rig.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const cl::Buffer values = rig.buffer_of({0});
    cl::UserEvent gate(rig.context);
    const std::vector<cl::Event> awaited{gate};
    queue.enqueueFillBuffer(values, 5, 0, sizeof(int), &awaited);
    cl::Event marker;
    queue.enqueueMarkerWithWaitList(nullptr, &marker);
    int before = -1;
    queue.enqueueReadBuffer(values, CL_TRUE, 0, sizeof before, &before);
    CHECK(before == 0);
    CHECK(status_of(marker) > CL_COMPLETE);

    queue.enqueueBarrierWithWaitList();
    int after = -1;
    queue.enqueueReadBuffer(values, CL_FALSE, 0, sizeof after, &after);
    gate.setStatus(CL_COMPLETE);
    queue.finish();
    CHECK(after == 5);
    CHECK(status_of(marker) == CL_COMPLETE);
  });
}

TEST_CASE("every kind of command has times in order, on the host's clock") {
  on_every_rig([](const Rig& rig) {
    const cl::Buffer values = rig.buffer_of(Ints(1 << 16));
    const cl::Buffer other = rig.buffer_of(Ints(1 << 16));
    const cl::Kernel spin = with_arguments(rig.kernel("spin"), values, 200'000);
    Ints host(1 << 16);
    std::vector<cl::Event> events(6);
    cl_ulong earliest = 0;
    cl_ulong latest = 0;
    clGetHostTimer(rig.device(), &earliest);
    rig.queue.enqueueWriteBuffer(values, CL_FALSE, 0, 4 << 16, host.data(), nullptr, events.data());
    rig.queue.enqueueNDRangeKernel(spin, {}, 1, {}, nullptr, &events[1]);
    rig.queue.enqueueCopyBuffer(values, other, 0, 0, 4 << 16, nullptr, &events[2]);
    rig.queue.enqueueFillBuffer(other, 0, 0, 4 << 16, nullptr, &events[3]);
    rig.queue.enqueueMarkerWithWaitList(nullptr, &events[4]);
    rig.queue.enqueueReadBuffer(other, CL_TRUE, 0, 4 << 16, host.data(), nullptr, &events[5]);
    clGetHostTimer(rig.device(), &latest);
    for (const cl::Event& event : events) {
      const std::array times{earliest,
                             event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(),
                             event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
                             event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                             event.getProfilingInfo<CL_PROFILING_COMMAND_END>(),
                             latest};
      CAPTURE(&event - events.data());
      CHECK(std::ranges::is_sorted(times));
    }
    CHECK(events[1].getProfilingInfo<CL_PROFILING_COMMAND_START>() <
          events[1].getProfilingInfo<CL_PROFILING_COMMAND_END>());
    CHECK(events[1].getProfilingInfo<CL_PROFILING_COMMAND_END>() <=
          events[3].getProfilingInfo<CL_PROFILING_COMMAND_START>());
  });
}

TEST_CASE("threads share a context, a queue and a buffer") {
  on_every_rig([](const Rig& rig) {
    constexpr int kThreads = 8;
    constexpr int kRounds = 200;
    const cl::Program program = rig.kernel("add").getInfo<CL_KERNEL_PROGRAM>();
    const cl::Buffer total = rig.buffer_of({0});
    const auto work = [&] {
      const cl::CommandQueue own(rig.context, rig.device, CL_QUEUE_PROFILING_ENABLE);
      const cl::Kernel add(program, "add");
      int right = 0;
      for (int round = 0; round < kRounds; ++round) {
        const cl::Buffer mine = rig.buffer_of({round});
        std::vector<cl::Event> shared(1);
        rig.queue.enqueueNDRangeKernel(with_arguments(add, total, 1), {}, 1, {}, nullptr, shared.data());
        own.enqueueNDRangeKernel(with_arguments(add, mine, 7), {}, 1, {}, &shared);
        int value = 0;
        own.enqueueReadBuffer(mine, CL_TRUE, 0, sizeof value, &value);
        right += value == round + 7 && status_of(shared[0]) == CL_COMPLETE ? 1 : 0;
      }
      return right;
    };
    std::vector<std::future<int>> threads(kThreads);
    for (std::future<int>& thread : threads) thread = std::async(std::launch::async, work);
    for (std::future<int>& thread : threads) CHECK(thread.get() == kRounds);
    CHECK(rig.contents(total) == Ints{kThreads * kRounds});
  });
}

TEST_CASE("a long chain behind a user event runs, though all its objects are released") {
  on_every_rig([](const Rig& rig) {
    constexpr int kLaunches = 50'000;
    cl::UserEvent gate(rig.context);
    cl::Event last;
    int value = 0;
    {
      const cl::CommandQueue queue(rig.context, rig.device);
      const cl::Buffer values = rig.buffer_of({0});
      const cl::Kernel add = with_arguments(rig.kernel("add"), values, 1);
      const std::vector<cl::Event> awaited{gate};
      queue.enqueueBarrierWithWaitList(&awaited);
      for (int launch = 0; launch < kLaunches; ++launch) queue.enqueueNDRangeKernel(add, {}, 1);
      queue.enqueueReadBuffer(values, CL_FALSE, 0, sizeof value, &value, nullptr, &last);
    }
    gate.setStatus(CL_COMPLETE);
    last.wait();
    CHECK(value == kLaunches);
    CHECK(last.getInfo<CL_EVENT_COMMAND_QUEUE>().getInfo<CL_QUEUE_CONTEXT>() == rig.context);
  });
}

TEST_CASE("a forked child gets an error, where it would hang") {
  const cl::Device device = device_called("(openmp)");
  const Rig rig(device, {device});
  const cl::Buffer values = rig.buffer_of({0});
  const cl::Kernel add = with_arguments(rig.kernel("add"), values, 1);
  rig.add(values, 1).wait();
  const pid_t child = fork();
  if (child == 0)
    _exit(-clEnqueueNDRangeKernel(rig.queue(), add(), 1, nullptr, Sizes{1}.data(), nullptr, 0, nullptr,
                                  nullptr));
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(-WEXITSTATUS(status) == CL_OUT_OF_RESOURCES);
}

}  // namespace polykern::test
