// A board shared by several devices. Work goes in epochs: the host's copy is cut into strips by the members'
// measured speeds, the strips exchange halos for some rounds, and the copy is brought up to date. An epoch in
// which a member fails is done again without it.
#include <fmt/core.h>

#include <future>
#include <numeric>
#include <polykern/error.hpp>

#include "host/workloads/life/strip.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/ranking.hpp"

namespace polykern::life {
namespace {

using Side = Strip::Side;

// A failure loses at most this much work. The first epoch is one round, to learn the speeds.
constexpr double kEpochSeconds = 2;
// Halos then add a sixteenth to an average strip.
constexpr std::size_t kRowsPerHaloRow = 32;
constexpr std::size_t kDeepestHalo = 1024;

struct Member {
  Device device;
  double speed;  // rows times generations a second; at first only in proportion
  std::size_t begin = 0;
  std::size_t end = 0;
  std::optional<Strip> strip;
  Words top_rim;
  Words bottom_rim;
  double busy_seconds = 0;  // in this epoch
  Report report;
  std::exception_ptr failure;
  std::string reason;
};

class SharedBoard {
 public:
  SharedBoard(const std::vector<Device>& devices, const World& world, const CallOptions& options,
              Report& report)
      : world_(world), height_(static_cast<std::size_t>(world.height)), options_(options), report_(report) {
    for (const Device& device : devices) members_.push_back({device, core::nominal_rate(device.info())});
    depth_ = std::clamp<std::size_t>(height_ / members_.size() / kRowsPerHaloRow, 1, kDeepestHalo);
    if (depth_ > 64) depth_ -= depth_ % 64;  // an even number of full passes
  }

  void advance(const Words& end, const Words& start, std::uint64_t generations) {
    if (!on_each([&](std::size_t index) { warm_up(members_[index]); })) drop_failed();
    for (std::uint64_t done = 0; done < generations;) {
      const std::optional<std::uint64_t> reached = run_epoch(done == 0 ? start : end, done, generations);
      if (!reached) {
        drop_failed();
        continue;
      }
      commit(end, static_cast<double>(*reached - done), static_cast<double>(generations));
      done = *reached;
    }
    for (const Member& member : members_) {
      report_.kernel_seconds = std::max(report_.kernel_seconds, member.report.kernel_seconds);
      report_.build_seconds = std::max(report_.build_seconds, member.report.build_seconds);
      report_.notes.insert(report_.notes.end(), member.report.notes.begin(), member.report.notes.end());
    }
    const Report& fastest = std::ranges::max_element(members_, {}, &Member::speed)->report;
    report_.variant = fastest.variant;
    report_.parameters = fastest.parameters;
    report_.source = fastest.source;
  }

 private:
  // Drivers that compile at the first launch would spoil the first measure of speed.
  void warm_up(Member& member) const {
    Strip strip(member.device, world_, 0, depth_, depth_, [](std::size_t, auto) {});
    Report trial;
    strip.advance(1, {options_.variant, options_.parameters, options_.stop, nullptr, &trial});
    strip.rim(Side::top);
    member.report.build_seconds = trial.total_seconds;
  }

  // The generation that the strips have reached, with their rows on the host; nothing if a member failed.
  std::optional<std::uint64_t> run_epoch(const Words& board, std::uint64_t first, std::uint64_t generations) {
    cut(board);
    const double began = core::now();
    for (std::uint64_t done = first;;) {
      const std::size_t count = std::min<std::uint64_t>(depth_, generations - done);
      done += count;
      const bool is_last = done == generations || first == 0 || core::now() - began > kEpochSeconds;
      if (!on_each([&](std::size_t index) { run_round(members_[index], count, is_last); }))
        return std::nullopt;
      if (options_.progress) options_.progress(static_cast<double>(done) / static_cast<double>(generations));
      if (is_last) return done;
      if (!on_each([&](std::size_t index) { take_halos(index); })) return std::nullopt;
    }
  }

  void cut(const Words& board) {
    double speed_left = 0;
    for (const Member& member : members_) speed_left += member.speed;
    const auto words = board.read();
    std::size_t spare_rows = height_ - members_.size() * depth_;
    for (std::size_t row = 0; Member & member : members_) {
      const auto extra = &member == &members_.back()
                             ? spare_rows
                             : std::min(spare_rows, static_cast<std::size_t>(static_cast<double>(spare_rows) *
                                                                             member.speed / speed_left));
      spare_rows -= extra;
      speed_left -= member.speed;
      member.begin = std::exchange(row, row + depth_ + extra);
      member.end = row;
      member.busy_seconds = 0;
      member.strip.reset();
      member.strip.emplace(
          member.device, world_, member.begin, member.end, depth_,
          [&](std::size_t index, auto to) { std::copy_n(&words[index * to.size()], to.size(), to.begin()); });
    }
  }

  void run_round(Member& member, std::size_t generations, bool is_last) const {
    Report round;
    member.strip->advance(generations,
                          {options_.variant, options_.parameters, options_.stop, nullptr, &round});
    member.busy_seconds += round.kernel_seconds;
    dispatch::accumulate(member.report, round);
    if (is_last) return void(member.strip->read());  // a download may fail too
    member.top_rim = member.strip->rim(Side::top);
    member.bottom_rim = member.strip->rim(Side::bottom);
  }

  void take_halos(std::size_t index) {
    const std::size_t count = members_.size();
    members_[index].strip->set_halo(Side::top, members_[(index + count - 1) % count].bottom_rim);
    members_[index].strip->set_halo(Side::bottom, members_[(index + 1) % count].top_rim);
  }

  // Runs an action for every member at once. False if any of their devices failed.
  bool on_each(const std::function<void(std::size_t)>& action) {
    std::vector<std::future<void>> runs;
    for (std::size_t index = 0; index < members_.size(); ++index)
      runs.push_back(std::async(std::launch::async, action, index));
    for (std::size_t index = 0; index < members_.size(); ++index) {
      try {
        runs[index].get();
      } catch (const Cancelled&) {
        throw;
      } catch (const InputError&) {
        throw;
      } catch (const Error& error) {
        members_[index].failure = std::current_exception();
        members_[index].reason = error.what();
      }
    }
    return std::ranges::none_of(members_, has_failed);
  }

  static bool has_failed(const Member& member) { return member.failure != nullptr; }

  void drop_failed() {
    if (std::ranges::all_of(members_, has_failed)) std::rethrow_exception(members_.front().failure);
    for (const Member& member : members_) {
      if (!has_failed(member)) continue;
      report_.notes.push_back(
          fmt::format("{} failed, and the others went on from the last copy of the board: {}",
                      member.device.info().id, member.reason));
    }
    std::erase_if(members_, has_failed);
  }

  void commit(const Words& board, double generations, double all_generations) {
    const auto words = dispatch::overwrite<std::uint32_t>(board);
    for (Member& member : members_) {
      std::ranges::copy(member.strip->read(), &words[member.begin * world_.pitch()]);
      const auto rows = static_cast<double>(member.end - member.begin);
      member.speed =
          (rows + 2 * static_cast<double>(depth_)) * generations / std::max(member.busy_seconds, 1e-9);
      Share& share = *std::ranges::find(report_.shares, member.device.info().id, &Share::device);
      share.fraction += rows / static_cast<double>(height_) * generations / all_generations;
      share.variant = member.report.variant;
      ++report_.pieces;
    }
  }

  const World& world_;
  std::size_t height_;
  const CallOptions& options_;
  Report& report_;
  std::vector<Member> members_;
  std::size_t depth_;
};

}  // namespace

void advance_in_strips(const std::vector<Device>& devices, const World& world, const Words& end,
                       const Words& start, std::uint64_t generations, const CallOptions& options,
                       Report& report) {
  SharedBoard(devices, world, options, report).advance(end, start, generations);
}

}  // namespace polykern::life
