#include "host/routine/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <polykern/array.hpp>
#include <thread>

#include "runtime/core/clock.hpp"

namespace polykern::routines {
namespace {

// A piece's size, as a fraction of the member's fair share of the remaining units: small until its speed is
// measured.
constexpr double kFirstPiece = 0.125;
constexpr double kLaterPiece = 0.5;
// A piece costs some tens of microseconds to start, so the last ones are no shorter than this.
constexpr double kShortestSeconds = 2e-3;

struct Span {
  std::size_t begin;
  std::size_t end;
  std::size_t size() const { return end - begin; }
};

class Scheduler {
 public:
  Scheduler(const Division& division, const PieceWork& work)
      : division_(division), work_(work), members_(division.members.size()), waiting_units_(division.units) {
    sharing_.units_done.resize(members_.size());
    sharing_.failures.resize(members_.size());
    sharing_.refusals.resize(members_.size());
    for (std::size_t member = 0; member < members_.size(); ++member) {
      members_[member].most_units = division.members[member].most_units;
      members_[member].slots = division.members[member].slots;
    }
    if (division.units != 0) waiting_.push_back({0, division.units});
  }

  Sharing run() {
    {
      std::vector<std::jthread> threads;
      for (std::size_t member = 0; member < members_.size(); ++member) {
        for (unsigned slot = 0; slot < division_.members[member].slots; ++slot)
          threads.emplace_back([this, member] { serve(member); });
      }
    }
    if (fatal_) std::rethrow_exception(fatal_);
    return sharing_;
  }

 private:
  struct MemberState {
    double seconds = 0;  // spent on the pieces it has completed
    std::size_t in_flight = 0;
    std::size_t most_units = 0;
    unsigned slots = 0;
    bool failed = false;
  };

  enum class Remedy { none, smaller_pieces, fewer_slots };

  void serve(std::size_t member) {
    while (const std::optional<Span> piece = take(member)) {
      const double start = core::now();
      try {
        const double build_seconds = work_(member, piece->begin, piece->end);
        complete(member, *piece, core::now() - start - build_seconds);
      } catch (const OutOfMemoryError& error) {
        const Remedy remedy = ask_for_less(member, *piece, error.what());
        if (remedy == Remedy::none) fail(member, *piece, error.what());
        if (remedy == Remedy::fewer_slots) return changed_.notify_all();
      } catch (const Error& error) {
        fail(member, *piece,
             is_recoverable(error, division_.tolerates_build_errors) ? error.what() : nullptr);
      } catch (...) {
        fail(member, *piece, nullptr);
      }
      changed_.notify_all();
    }
  }

  std::optional<Span> take(std::size_t member) {
    std::unique_lock lock(mutex_);
    // An idle member stays until the end, in case another fails.
    const auto is_over = [&] { return fatal_ || members_[member].failed || done_units_ == division_.units; };
    changed_.wait(lock, [&] { return is_over() || (!waiting_.empty() && would_help(member)); });
    if (is_over()) return std::nullopt;
    Span& front = waiting_.front();
    const Span piece{front.begin, front.begin + std::min(piece_size(member), front.size())};
    front.begin = piece.end;
    if (front.size() == 0) waiting_.pop_front();
    waiting_units_ -= piece.size();
    members_[member].in_flight += piece.size();
    return piece;
  }

  void complete(std::size_t member, Span piece, double seconds) {
    const std::scoped_lock lock(mutex_);
    members_[member].in_flight -= piece.size();
    members_[member].seconds += std::max(seconds, 1e-7) / members_[member].slots;
    sharing_.units_done[member] += piece.size();
    done_units_ += piece.size();
    ++sharing_.pieces;
  }

  void put_back(std::size_t member, Span piece) {
    members_[member].in_flight -= piece.size();
    waiting_.push_front(piece);
    waiting_units_ += piece.size();
  }

  Remedy ask_for_less(std::size_t member, Span piece, const char* refusal) {
    const std::scoped_lock lock(mutex_);
    MemberState& self = members_[member];
    const bool is_smallest = piece.size() <= division_.grain;
    if (!division_.shrinks || (is_smallest && self.slots == 1)) return Remedy::none;
    if (sharing_.refusals[member].empty()) sharing_.refusals[member] = refusal;
    put_back(member, piece);
    if (is_smallest) {
      --self.slots;
      return Remedy::fewer_slots;
    }
    self.most_units =
        std::min(self.most_units, ceil_div(piece.size(), division_.grain) / 2 * division_.grain);
    return Remedy::smaller_pieces;
  }

  // Called from a catch block. Without a `reason`, the error ends the job.
  void fail(std::size_t member, Span piece, const char* reason) {
    const std::scoped_lock lock(mutex_);
    put_back(member, piece);
    members_[member].failed = true;
    if (reason != nullptr && sharing_.failures[member].empty()) sharing_.failures[member] = reason;
    if (!fatal_ && (reason == nullptr || std::ranges::all_of(members_, &MemberState::failed)))
      fatal_ = std::current_exception();
  }

  bool is_measured(std::size_t member) const { return sharing_.units_done[member] != 0; }

  // A guess is corrected by how far off the guesses of the measured members were.
  double speed(std::size_t member) const {
    const auto measured = [&](std::size_t one) {
      return static_cast<double>(sharing_.units_done[one]) / members_[one].seconds;
    };
    if (members_[member].failed) return 0;
    if (is_measured(member)) return measured(member);
    for (std::size_t other = 0; other < members_.size(); ++other) {
      if (is_measured(other))
        return division_.members[member].speed * measured(other) / division_.members[other].speed;
    }
    return division_.members[member].speed;
  }

  double speed_of_others(std::size_t member) const {
    double sum = 0;
    for (std::size_t other = 0; other < members_.size(); ++other) sum += other == member ? 0 : speed(other);
    return sum;
  }

  bool would_help(std::size_t member) const {
    double others_units = static_cast<double>(waiting_units_);
    bool is_fastest = true;
    for (std::size_t other = 0; other < members_.size(); ++other) {
      if (other == member) continue;
      others_units += static_cast<double>(members_[other].in_flight);
      is_fastest = is_fastest && speed(other) <= speed(member);
    }
    const std::size_t held = members_[member].in_flight;
    const auto own_units = static_cast<double>(held + std::min(division_.grain, waiting_units_));
    return (is_fastest && held == 0) || own_units / speed(member) <= others_units / speed_of_others(member);
  }

  std::size_t piece_size(std::size_t member) const {
    const MemberState& self = members_[member];
    const double others = speed_of_others(member);
    if (others == 0) return self.most_units;
    const double fair = static_cast<double>(waiting_units_) * speed(member) / (speed(member) + others);
    const double units = is_measured(member) ? std::max(fair * kLaterPiece / self.slots,
                                                        std::min(fair, speed(member) * kShortestSeconds))
                                             : fair * kFirstPiece;
    const std::size_t grains = std::max<std::size_t>(static_cast<std::size_t>(units) / division_.grain, 1);
    return std::min(grains * division_.grain, self.most_units);
  }

  const Division& division_;
  const PieceWork& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<MemberState> members_;
  std::deque<Span> waiting_;
  std::size_t waiting_units_;
  std::size_t done_units_ = 0;
  Sharing sharing_;
  std::exception_ptr fatal_;
};

}  // namespace

bool is_recoverable(const Error& error, bool tolerates_build_errors) {
  if (dynamic_cast<const BuildError*>(&error) != nullptr) return tolerates_build_errors;
  return dynamic_cast<const UnsupportedError*>(&error) != nullptr ||
         dynamic_cast<const DeviceError*>(&error) != nullptr ||
         dynamic_cast<const OutOfMemoryError*>(&error) != nullptr;
}

Sharing share(const Division& division, const PieceWork& work) { return Scheduler(division, work).run(); }

}  // namespace polykern::routines
