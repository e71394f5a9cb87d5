#include "tools/cluster/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <polykern/error.hpp>

#include "runtime/core/ranking.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/interrupt.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"
#include "tools/modules.hpp"

namespace polykern::cli {
namespace {

using Channel = Transport::Channel;

// How long a failed rank waits for the root to end the job before it does so itself.
constexpr std::chrono::seconds kPatienceWithRoot{5};

struct Failure {
  int status;
  std::array<char, 4000> message;
};

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

Transport& start_transport() {
  const os::Library module = open_module("mpi");
  decltype(&polykern_start_transport) start = nullptr;
  if (!module.find("polykern_start_transport", start)) {
    throw UnsupportedError(fmt::format(
        "--mpi needs MPI: install the package polykern-mpi, or build polykern with libopenmpi-dev ({})",
        module.error()));
  }
  // A failure has been explained by the time of an abort.
  constexpr const char* kQuiet = "OMPI_MCA_orte_execute_quiet";
  if (os::environment(kQuiet).empty()) os::set_variable(kQuiet, "1");
  return *start();
}

}  // namespace

Cluster::Cluster(Console& console) : console_(console), transport_(start_transport()) {
  if (is_root()) {
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch_for_failures(stop); });
  } else {
    console.mute();
  }
}

std::size_t Cluster::begin_of(std::size_t count, int rank) const {
  const auto [ranks, index] = std::pair<std::size_t, std::size_t>(transport_.ranks, rank);
  return count / ranks * index + std::min(count % ranks, index);
}

Team Cluster::team_for(const Runtime& runtime, const std::string& selector) const {
  const std::vector<std::string> listed = core::split(core::lower_case(selector), ',');
  const auto turn = static_cast<std::size_t>(transport_.local_rank);
  const std::string& wanted = listed[turn % listed.size()];
  Team team = runtime.team(wanted);
  const DeviceInfo& best = team.members().front().info();
  if (best.type != DeviceType::gpu ||
      (wanted != "auto" && wanted != "gpu" && wanted != name_of(best.backend)))
    return team;
  std::vector<Device> alike;
  for (const Device& device : runtime.devices()) {
    const DeviceInfo& info = device.info();
    const auto is_twin = [&](const Device& other) { return same_hardware(info, other.info()); };
    if (info.type == best.type && info.backend == best.backend &&
        info.unified_memory == best.unified_memory && std::ranges::none_of(alike, is_twin))
      alike.push_back(device);
  }
  std::ranges::stable_sort(alike, core::preferred, &Device::info);
  return alike[turn % alike.size()];
}

unsigned Cluster::threads_for_rank() const {
  return std::clamp<unsigned>(std::thread::hardware_concurrency() / transport_.local_ranks, 1,
                              cpu::Threads::count());
}

void Cluster::gather(const AnyArray& mine, const std::function<void(const AnyArray&)>& on_root) const {
  if (!is_root()) {
    transport_.send(std::as_bytes(std::span(mine.shape())), 0);
    return transport_.send(mine.read_bytes(), 0);
  }
  on_root(mine);
  for (int rank = 1; rank < transport_.ranks; ++rank) {
    Shape shape = mine.shape();
    transport_.receive(std::as_writable_bytes(std::span(shape)), rank);
    const AnyArray theirs(mine.dtype(), shape);
    transport_.receive({theirs.write_bytes().data(), theirs.size_bytes()}, rank);
    on_root(theirs);
  }
}

io::List Cluster::gather(const io::Value& mine) const {
  io::List all;
  gather(Array<char>::copy_of(io::to_json(mine)), [&](const AnyArray& json) {
    const auto text = json.read_bytes().as<const char>();
    all.push_back(io::from_json({text.data(), text.size()}, "a rank's message"));
  });
  return all;
}

Report Cluster::merge(const Report& mine, double fraction) const {
  Report all = mine;
  all.shares.clear();
  all.notes.clear();
  const io::Record told{{"device", mine.device},
                        {"host", os::host_name()},
                        {"variant", mine.variant},
                        {"fraction", fraction},
                        {"kernel_seconds", mine.kernel_seconds},
                        {"notes", mine.notes}};
  for (const io::Value& rank : gather(told)) {
    all.shares.push_back(
        {fmt::format("rank {} {} {}", all.shares.size(), rank["host"].text(), rank["device"].text()),
         rank["fraction"].number(), rank["variant"].text()});
    all.kernel_seconds = std::max(all.kernel_seconds, rank["kernel_seconds"].number());
    for (const io::Value& note : rank["notes"].list()) all.notes.push_back(note.text());
  }
  return all;
}

void Cluster::watch_for_failures(const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    const std::optional<int> rank = transport_.waiting_on(Channel::failure);
    if (!rank) continue;
    Failure failure{};
    transport_.receive(bytes_of(failure), *rank, Channel::failure);
    fail(fmt::format("rank {}: {}", *rank, failure.message.data()), failure.status);
  }
}

void Cluster::finish() {
  gather(true);
  watcher_ = {};
  transport_.finalize();
}

void Cluster::fail(std::string_view message, int status) {
  Failure failure{status, {}};
  std::string said(message);
  if (!is_root()) {
    message.copy(failure.message.data(), failure.message.size() - 1);
    // A send may wait for its receiver, and the root may be unable to listen.
    const Transport::Deadline deadline = std::chrono::steady_clock::now() + kPatienceWithRoot;
    transport_.send_until(bytes_of(failure), 0, Channel::failure, deadline);
    std::this_thread::sleep_until(deadline);
    console_.mute(false);
    said = fmt::format("rank {}: {}", transport_.rank, message);
  }
  static std::mutex first_failure;
  first_failure.lock();  // never unlocked: a second one has nothing to add
  console_.close(said);
  transport_.abort(status);
  os::exit_now(status);
}

}  // namespace polykern::cli
