#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "host/cluster/transport.hpp"

namespace polykern {
namespace {

// MPI counts in an int.
constexpr std::size_t kLargestMessage = std::size_t{1} << 30;

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    threads_allowed_ = provided == MPI_THREAD_MULTIPLE;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_size(machine, &local_ranks);
    MPI_Comm_free(&machine);
  }

  void send(std::span<const std::byte> bytes, int to, Channel channel) override {
    transfer(bytes, to, {}, 0, channel);
  }
  void receive(std::span<std::byte> bytes, int from, Channel channel) override {
    transfer({}, 0, bytes, from, channel);
  }
  void send_until(std::span<const std::byte> bytes, int to, Channel channel, Deadline deadline) override {
    transfer(bytes, to, {}, 0, channel, deadline);
  }
  void exchange(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) override {
    transfer(sent, to, received, from, Channel::data);
  }

  std::optional<int> waiting_on(Channel channel) override {
    int found = 0;
    MPI_Status status;
    if (threads_allowed_)
      MPI_Iprobe(MPI_ANY_SOURCE, static_cast<int>(channel), MPI_COMM_WORLD, &found, &status);
    return found != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
  }

  void finalize() override { MPI_Finalize(); }
  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  static void transfer(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from,
                       Channel channel, Deadline deadline = Deadline::max()) {
    const int tag = static_cast<int>(channel);
    const auto length = [](auto bytes, std::size_t at) {
      return static_cast<int>(std::min(kLargestMessage, bytes.size() - at));
    };
    std::vector<MPI_Request> requests;
    for (std::size_t at = 0; at < received.size(); at += kLargestMessage) {
      MPI_Irecv(&received[at], length(received, at), MPI_BYTE, from, tag, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    for (std::size_t at = 0; at < sent.size(); at += kLargestMessage) {
      MPI_Isend(&sent[at], length(sent, at), MPI_BYTE, to, tag, MPI_COMM_WORLD, &requests.emplace_back());
    }
    // MPI spins while it waits, which takes a core from ranks that still compute.
    const auto spin_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    for (int done = 0;
         MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
             done == 0 && std::chrono::steady_clock::now() < deadline;) {
      if (std::chrono::steady_clock::now() > spin_until)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  bool threads_allowed_ = false;
};

}  // namespace
}  // namespace polykern

polykern::Transport* polykern_start_transport() { return new polykern::MpiTransport; }
