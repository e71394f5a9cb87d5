#pragma once

#include <polykern/exec.hpp>
#include <polykern/kernel_job.hpp>

// A program's launches, saved in a folder and replayed. docs/reference/formats.md describes the folder.

namespace polykern {

struct CaptureOptions {
  std::filesystem::path folder;            ///< New, or empty.
  std::vector<std::string> kernels{};      ///< Their names; all if empty.
  std::vector<std::uint64_t> launches{1};  ///< Which of each kernel's, from 1.
  std::uint64_t size_limit = 1 << 30;      ///< Bytes, for the arguments of all launches.
};

struct Capture {
  struct Saved {
    std::string name;  ///< Of its folder, such as "001-blur".
    std::string kernel;
    std::uint64_t launch = 0;
    std::uint64_t bytes = 0;
    bool has_result = false;  ///< False if the program ended during it.
  };
  struct Skipped {
    std::string kernel;
    std::uint64_t launch = 0;
    std::string reason;
  };

  ProgramExit exit{};
  std::vector<Saved> launches{};  ///< In the order of launching.
  std::vector<Skipped> skipped{};
};

/// Runs the program as `profile` does, and saves its launches. If there are none, no folder is left.
POLYKERN_API Capture capture(const ProgramJob& job, const CaptureOptions& options,
                             const Monitor& monitor = {});
POLYKERN_API std::string to_json(const Capture& capture);

struct SavedLaunch {
  std::filesystem::path folder;
  KernelJob job;  ///< For `run`, `compare` and `tune`. Its `expect` is the recorded result.
};

/// Whether the path is a folder, or the index of a capture or of a launch, rather than a kernel's source.
POLYKERN_API bool names_capture(const std::filesystem::path& path);
/// A whole capture's launches in order, or the one whose folder that is; with `kernel`, only its launches.
/// Throws InputError, naming the file, if any is missing, damaged or from a newer schema.
POLYKERN_API std::vector<SavedLaunch> load_capture(const std::filesystem::path& path,
                                                   const std::string& kernel = {});

struct Replay {
  struct Launch {
    std::string name;
    std::string kernel;
    std::string fastest{};                  ///< Of the devices that agree; empty if none does.
    std::vector<std::string> differs_on{};  ///< The devices that gave another answer.
    std::vector<std::string> failed_on{};   ///< Those that gave none: it did not build there, or crashed.
  };

  std::vector<Launch> launches{};
  Results results{};  ///< Each has its launch's name as the parameter `launch`.

  /// Null if no answer differs.
  const Launch* first_difference() const {
    const auto found =
        std::ranges::find_if(launches, [](const Launch& one) { return !one.differs_on.empty(); });
    return found == launches.end() ? nullptr : &*found;
  }
};

/// As `compare` of each launch's job. This runs the capture's code.
POLYKERN_API Replay compare(const std::vector<Device>& devices, const std::vector<SavedLaunch>& launches,
                            double seconds = 0.5, const Monitor& monitor = {});

}  // namespace polykern
