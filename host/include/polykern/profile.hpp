#pragma once

#include <polykern/exec.hpp>

namespace polykern {

/// All the calls of one kind and name, on one device.
struct ProfileRow {
  std::string name;    ///< Of a kernel, an OpenCL function, or a program's first kernel.
  std::string device;  ///< Its name; empty for what is not tied to one.
  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;  ///< Fewer if the program ended before their times were read.
  double seconds = 0;             ///< By the device's clock for kernels and transfers, else by the host's.
  std::uint64_t bytes = 0;
  Samples samples{};  ///< The times of up to 1,024 calls, evenly spread.
};

/// Where a program's time went, over all its processes. Each list has the longest first.
struct Profile {
  std::vector<std::string> words;
  ProgramExit exit{};
  Machine machine{};
  std::size_t processes = 0;  ///< That used OpenCL.
  std::vector<ProfileRow> kernels{}, transfers{}, builds{}, waits{};
  std::vector<std::string> findings{};  ///< What stands out.
  std::vector<std::string> notes{};     ///< What could not be recorded.
  std::string trace{};                  ///< In Chrome's format, if the job's `options.trace` asks for it.
};

/// Runs the program to its end, with this process's streams. If it crashes or is killed, the profile has what
/// came before. A stop sends it SIGTERM.
POLYKERN_API Profile profile(const ProgramJob& job, const Monitor& monitor = {});

POLYKERN_API std::string to_text(const Profile& profile);
/// It is a results file too, with a result for each kernel, which `load_results` reads.
POLYKERN_API std::string to_json(const Profile& profile);
/// Writes .json, .csv, .md or .html. After a failure, an existing file is as it was.
POLYKERN_API void save_profile(const std::filesystem::path& path, const Profile& profile);
POLYKERN_API void save_trace(const std::filesystem::path& path, const Profile& profile);

}  // namespace polykern
