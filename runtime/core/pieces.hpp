#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace polykern::core {

/// A job of `units` equal parts, and those who may share it.
struct Division {
  struct Member {
    double speed;            ///< A guess in units a second, used until one is measured.
    std::size_t most_units;  ///< The largest piece that it can hold.
    unsigned lanes = 1;      ///< Pieces it has in flight, so that one's copies overlap another's kernels.
  };

  std::size_t units;
  std::size_t grain;  ///< Every piece but the last is a multiple of this.
  std::vector<Member> members;
  bool shrinks = false;  ///< Whether smaller pieces take less memory.
};

struct Sharing {
  std::vector<std::size_t> units_done;  ///< For each member.
  std::vector<std::string> failures;    ///< For each member; empty if it did not fail.
  std::vector<std::string> refusals;    ///< For each member: why its pieces had to shrink, if they did.
  std::size_t pieces = 0;
};

/// Does units [begin, end) on a member, and returns the seconds spent on things that will not recur (builds).
using PieceWork = std::function<double(std::size_t member, std::size_t begin, std::size_t end)>;

/// Hands out pieces as members come free, on a thread for each lane, until all are done.
///
/// Pieces shrink as the job nears its end, in proportion to each member's measured speed, and a member sits
/// out when the others would finish everything before it finished one piece. If `work` throws for a fault of
/// the device, the others redo that piece; any other exception, or the last member's, ends the job. Where the
/// division `shrinks`, a member that runs out of memory first tries smaller pieces, and then fewer lanes.
Sharing share(const Division& division, const PieceWork& work);

}  // namespace polykern::core
