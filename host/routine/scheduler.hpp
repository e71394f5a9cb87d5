#pragma once

#include <functional>
#include <polykern/error.hpp>
#include <string>
#include <vector>

namespace polykern::routines {

/// A job of `units` equal parts, and the members of the team that shares it.
struct Division {
  struct Member {
    double speed;            ///< A guess in units a second, used until one is measured.
    std::size_t most_units;  ///< The largest piece that it can hold.
    unsigned slots = 1;      ///< Pieces in flight, so that transfers overlap kernels.
  };

  std::size_t units;
  std::size_t grain;  ///< Every piece but the last is a multiple of this.
  std::vector<Member> members;
  bool shrinks = false;  ///< Whether smaller pieces take less memory.
  bool tolerates_build_errors = true;
};

struct Sharing {
  std::vector<std::size_t> units_done;  ///< For each member.
  std::vector<std::string> failures;    ///< For each member; empty if it did not fail.
  std::vector<std::string> refusals;    ///< For each member: why its pieces had to shrink, if they did.
  std::size_t pieces = 0;
};

/// Whether another variant or device might succeed where this one failed.
bool is_recoverable(const Error& error, bool tolerates_build_errors);

/// Does units [begin, end) on a member, and returns the seconds that it spent on builds, which will not
/// recur.
using PieceWork = std::function<double(std::size_t member, std::size_t begin, std::size_t end)>;

/// Hands out pieces as members come free, on a thread for each slot, until all are done.
///
/// Pieces shrink as the job nears its end, in proportion to each member's measured speed, and a member stays
/// idle when the others would finish everything before it finished one more piece. If `work` throws a
/// recoverable error, the others redo that piece; any other exception, or the last member's, ends the job.
/// Where the division `shrinks`, a member that runs out of memory first tries smaller pieces, and then fewer
/// in flight.
Sharing share(const Division& division, const PieceWork& work);

}  // namespace polykern::routines
