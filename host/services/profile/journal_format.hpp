#pragma once

#include <cstddef>
#include <cstdint>

// What the recorder writes for `profile`. Each process has a journal, which is an array of Record, and beside
// it a file of names, each ended by a NUL. Both sides are one build, so there is no version.
namespace polykern::recording {

constexpr const char* kJournalExtension = ".journal";
constexpr const char* kNamesExtension = ".names";

enum class Activity : std::uint8_t {
  none,  ///< The rest of the journal is unused.
  kernel,
  upload,
  download,
  copy,  ///< Or a fill: it stays on the device.
  build,
  wait,
  overflow  ///< The journal could not grow, and ends here.
};

/// One call that succeeded. Times are in nanoseconds.
struct Record {
  Activity activity = Activity::none;
  bool blocks = false;       ///< It is a transfer that the host waited for.
  std::uint32_t name = 0;    ///< The index of a name.
  std::uint32_t device = 0;  ///< Likewise; 0, the empty name, if there is none.
  /// On the host's steady clock.
  std::uint64_t called = 0, returned = 0;
  /// On the device's clock, and 0 until they are read. Only some have `queued`, which relates the two clocks.
  std::uint64_t queued = 0, started = 0, ended = 0;
  std::uint64_t bytes = 0;
  std::uint64_t contents = 0;     ///< A hash of what was uploaded or built; 0 if it is unknown.
  std::uint64_t destination = 0;  ///< Of an upload: a hash of the memory object and the place in it.
};

/// A journal grows by this many, which is a whole number of pages.
constexpr std::size_t kRecordsInChunk = 4096;
static_assert(kRecordsInChunk * sizeof(Record) % 65536 == 0);

}  // namespace polykern::recording
