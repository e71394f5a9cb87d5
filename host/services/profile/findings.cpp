#include "host/services/profile/findings.hpp"

#include <fmt/core.h>

#include <polykern/text.hpp>

namespace polykern::services {
namespace {

// Less is likely a counter being reset.
constexpr std::uint64_t kLeastResentBytes = 256;
// Filling a few buffers from one array is usual.
constexpr std::uint64_t kUsualCopies = 3;
constexpr std::uint64_t kLeastCopiedBytes = 65536;
constexpr std::uint64_t kSmallTransferBytes = 4096;
constexpr std::uint64_t kManyCalls = 100;
constexpr std::size_t kMostOfAKind = 3;

template <class Map>
auto costliest(const Map& costs) {
  std::vector<std::pair<typename Map::key_type, typename Map::mapped_type>> sorted(costs.begin(),
                                                                                   costs.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.seconds; });
  sorted.resize(std::min(sorted.size(), kMostOfAKind));
  return sorted;
}

}  // namespace

double seconds_in(const std::vector<ProfileRow>& rows) {
  double seconds = 0;
  for (const ProfileRow& row : rows) seconds += row.seconds;
  return seconds;
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

void Habits::Cost::add(const RecordedCall& call) {
  ++count;
  seconds += call.seconds.value_or(0);
}

void Habits::start_process() {
  last_sent_.clear();
  times_seen_.clear();
  follows_launch_ = follows_queued_download_ = false;
}

void Habits::add_upload(const RecordedCall& call) {
  const recording::Record& record = call.record;
  // It was hashed when it was queued, perhaps before a download ahead of it produced its bytes.
  const bool is_known = record.contents != 0 && (record.blocks || !follows_queued_download_);
  if (!is_known || record.bytes < kLeastResentBytes) {
    last_sent_.erase(record.destination);
    return;
  }
  if (std::exchange(last_sent_[record.destination], record.contents) == record.contents) {
    resent_[record.bytes].add(call);
  } else if (record.bytes >= kLeastCopiedBytes && ++times_seen_[record.contents] > kUsualCopies) {
    copied_around_[record.bytes].add(call);
  }
}

void Habits::add(const RecordedCall& call) {
  using enum recording::Activity;
  const recording::Record& record = call.record;
  if (call.is(upload)) add_upload(call);
  if (call.is(build) && record.contents != 0 && ++times_seen_[record.contents] > 1)
    rebuilt_[call.name].add(call);
  if ((call.is(upload) || call.is(download)) && record.bytes != 0 && record.bytes < kSmallTransferBytes)
    small_transfers_.add(call);
  if (call.is(download)) follows_queued_download_ = true;
  if (call.is(wait) || record.blocks) follows_queued_download_ = false;
  if (call.is(kernel)) ++launches_;
  if (call.is(kernel)) follows_launch_ = true;
  if ((call.is(wait) || record.blocks) && std::exchange(follows_launch_, false)) ++awaited_launches_;
}

void Habits::add_repeats(std::vector<std::string>& findings) const {
  for (const auto& [bytes, cost] : costliest(resent_)) {
    findings.push_back(fmt::format(
        "A buffer of {} was sent again unchanged {}, which took {}. Unless the device overwrites it, send it "
        "once.",
        describe_bytes(bytes), counted(cost.count, "time", "times"), describe_seconds(cost.seconds)));
  }
  for (const auto& [bytes, cost] : costliest(copied_around_)) {
    findings.push_back(
        fmt::format("The same {} were sent again unchanged, to one buffer after another: {} after the first "
                    "{} took {}. Keep "
                    "them on the device.",
                    describe_bytes(bytes), counted(cost.count, "upload", "uploads"), kUsualCopies,
                    describe_seconds(cost.seconds)));
  }
  for (const auto& [name, cost] : costliest(rebuilt_)) {
    findings.push_back(fmt::format(
        "A program was built {} from the same source and options: {}. Keeping the first would save {}.",
        cost.count == 1 ? "twice" : fmt::format("{} times more", cost.count), name,
        describe_seconds(cost.seconds)));
  }
}

std::vector<std::string> Habits::findings(const Profile& profile) const {
  std::vector<std::string> found;
  add_repeats(found);
  const double whole = profile.exit.seconds;
  const double building = seconds_in(profile.builds);
  const double moving = seconds_in(profile.transfers);
  const double computing = seconds_in(profile.kernels);
  if (building > whole / 2) {
    found.push_back(fmt::format("Builds took {} of the run's {}. Saved binaries would spare most of that.",
                                describe_seconds(building), describe_seconds(whole)));
  }
  if (!profile.kernels.empty() && moving > computing && moving > whole / 10) {
    found.push_back(fmt::format("Transfers took {}, and kernels only {}. Keep data on the device for longer.",
                                describe_seconds(moving), describe_seconds(computing)));
  }
  if (launches_ >= kManyCalls && 10 * awaited_launches_ >= 9 * launches_) {
    found.push_back(
        fmt::format("The program waited after {} of its {} launches, so the device idles between them. Queue "
                    "several first.",
                    awaited_launches_, launches_));
  }
  if (small_transfers_.count >= kManyCalls) {
    found.push_back(fmt::format("{} transfers were under {} each. A few larger ones would cost less.",
                                small_transfers_.count, describe_bytes(kSmallTransferBytes)));
  }
  return found;
}

}  // namespace polykern::services
