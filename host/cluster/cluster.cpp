#include <fmt/core.h>

#include <mutex>
#include <polykern/cluster.hpp>
#include <polykern/process.hpp>

#include "host/cluster/transport.hpp"
#include "host/results/json.hpp"
#include "runtime/backends.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"

namespace polykern {

POLYKERN_JSON(Problem, what, fix)
POLYKERN_JSON(Cluster::Rank, host, devices, chosen, problems)

namespace {

using Channel = Transport::Channel;

// How long a failed rank waits for the root to end the job before it does so itself.
constexpr std::chrono::seconds kWaitForRoot{5};

struct Failure {
  int status;
  std::array<char, 4000> message;
};

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

Transport& start_transport() {
  const os::Library module = os::open_module("mpi");
  decltype(&polykern_start_transport) start = nullptr;
  if (!module.find("polykern_start_transport", start)) {
    throw UnsupportedError(
        fmt::format("a cluster needs MPI: {} ({})", os::advice::kInstallMpi, module.error()));
  }
  // A failure has been explained by the time of an abort.
  constexpr const char* kQuiet = "OMPI_MCA_orte_execute_quiet";
  if (os::environment(kQuiet).empty()) os::set_variable(kQuiet, "1");
  return *start();
}

std::size_t part_begin(std::size_t count, std::size_t rank, std::size_t ranks) {
  return count / ranks * rank + std::min(count % ranks, rank);
}

// A list of every rank's value, on the root.
core::Json gather_json(const Cluster& cluster, const core::Json& mine) {
  core::Json all = core::Json::array();
  cluster.gather(Array<char>::copy_of(core::json_text(mine)), [&](const AnyArray& json) {
    const auto text = json.read_bytes().as<const char>();
    all.push_back(core::parse_json({text.data(), text.size()}, "a rank's message"));
  });
  return all;
}

}  // namespace

Cluster::Cluster(std::function<void(std::string_view)> on_failure)
    : on_failure_(std::move(on_failure)), transport_(start_transport()) {
  if (is_root()) watcher_ = std::jthread([this](const std::stop_token& stop) { watch_for_failures(stop); });
}

bool Cluster::is_root() const { return transport_.rank == 0; }
std::size_t Cluster::begin(std::size_t count) const {
  return part_begin(count, transport_.rank, transport_.ranks);
}
std::size_t Cluster::end(std::size_t count) const {
  return part_begin(count, transport_.rank + 1, transport_.ranks);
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
  std::ranges::stable_sort(alike, preferred, &Device::info);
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

bool Cluster::any(bool mine) const {
  return std::ranges::count(gather_json(*this, mine ? 1 : 0).get<std::vector<int>>(), 1) != 0;
}

Report Cluster::merge(const Report& mine, double fraction) const {
  Report all = mine;
  all.shares.clear();
  all.notes.clear();
  for (const core::Json& rank :
       gather_json(*this, {{"host", os::host_name()}, {"report", mine}, {"fraction", fraction}})) {
    const Report report = rank.at("report");
    all.shares.push_back(
        {fmt::format("rank {} {} {}", all.shares.size(), rank.value("host", ""), report.device),
         rank.at("fraction"), report.variant});
    all.kernel_seconds = std::max(all.kernel_seconds, report.kernel_seconds);
    all.notes.insert(all.notes.end(), report.notes.begin(), report.notes.end());
  }
  return all;
}

std::vector<Cluster::Rank> Cluster::survey(const Runtime& runtime, const Team& team) const {
  Rank mine{os::host_name(), {}, core::split(team.id(), '+'), runtime.problems()};
  for (const Device& device : runtime.devices()) mine.devices.push_back(record_of(device.info()));
  return gather_json(*this, mine);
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
  any(true);
  watcher_ = {};
  transport_.finalize();
}

void Cluster::fail(std::string_view message, int status) {
  Failure failure{status, {}};
  std::string said(message);
  if (!is_root()) {
    message.copy(failure.message.data(), failure.message.size() - 1);
    // A send may wait for its receiver, and the root may be unable to listen.
    const Transport::Deadline deadline = std::chrono::steady_clock::now() + kWaitForRoot;
    transport_.send_until(bytes_of(failure), 0, Channel::failure, deadline);
    std::this_thread::sleep_until(deadline);
    said = fmt::format("rank {}: {}", transport_.rank, message);
  }
  static std::mutex first_failure;
  first_failure.lock();  // never unlocked: a second one has nothing to add
  on_failure_(said);
  transport_.abort(status);
  exit_now(status);
}

}  // namespace polykern
