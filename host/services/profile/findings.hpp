#pragma once

#include <map>
#include <polykern/profile.hpp>
#include <unordered_map>

#include "host/services/profile/journal.hpp"

namespace polykern::services {

/// Looks for habits that cost a program time.
class Habits {
 public:
  /// Work is repeated only within a process, so this comes before each one's calls.
  void start_process();
  void add(const RecordedCall& call);
  /// A sentence for each that stands out.
  std::vector<std::string> findings(const Profile& profile) const;

 private:
  struct Cost {
    std::uint64_t count = 0;
    double seconds = 0;

    void add(const RecordedCall& call);
  };

  void add_upload(const RecordedCall& call);
  void add_repeats(std::vector<std::string>& findings) const;

  std::unordered_map<std::uint64_t, std::uint64_t> last_sent_;   // contents, by destination
  std::unordered_map<std::uint64_t, std::uint64_t> times_seen_;  // by contents
  bool follows_queued_download_ = false;
  bool follows_launch_ = false;

  std::map<std::uint64_t, Cost> resent_, copied_around_;  // by size
  std::map<std::string, Cost> rebuilt_;
  Cost small_transfers_;
  std::uint64_t launches_ = 0;
  std::uint64_t awaited_launches_ = 0;
};

double seconds_in(const std::vector<ProfileRow>& rows);
/// "1 launch", or "2 launches".
std::string counted(std::uint64_t count, std::string_view one, std::string_view several);

}  // namespace polykern::services
