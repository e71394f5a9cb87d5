#pragma once

#include <doctest/doctest.h>

#include "runtime/os/installation.hpp"
#include "runtime/os/system.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

constexpr const char* kPocl = "libpocl.so.2";
constexpr const char* kFakeOpencl = POLYKERN_BINARY_DIR "/fakes/polykern-fake-opencl.so";
constexpr const char* kFakeCuda = POLYKERN_BINARY_DIR "/fakes/polykern-fake-cuda.so";

/// A machine that has only these OpenCL drivers, no GPU and an empty cache. The faults are those of
/// tests/fakes.
struct FakeMachine {
  explicit FakeMachine(const std::string& fault, const std::vector<std::string>& drivers = {kFakeOpencl})
      : variables{{"POLYKERN_FAULT", fault},
                  {"OCL_ICD_VENDORS", folder / "vendors/"},
                  {"OCL_ICD_FILENAMES", ""},
                  {"POLYKERN_CACHE_DIR", folder / "cache"},
                  {"POLYKERN_CUDA_LIBRARY", folder / "no-cuda.so"},
                  {"POLYKERN_SYSTEM_ROOT", folder.path()},
                  {"LD_LIBRARY_PATH", folder.path().string() + ':' + os::environment("LD_LIBRARY_PATH")}} {
    folder.write(os::kNvidiaOpenClLibrary, "");  // hides the real one, which the doctor would find
    if (kOnWindows && drivers.empty()) variables["POLYKERN_OPENCL_LIBRARY"] = "no-loader.dll";
    std::filesystem::create_directory(folder / "vendors");
    if (kOnWindows) variables.erase("OCL_ICD_VENDORS");  // Wine would pass it on to Linux's loader
    for (std::size_t index = 0; index < drivers.size(); ++index)
      folder.write("vendors/" + std::to_string(index) + ".icd", drivers[index] + '\n');
  }

  Outcome run(std::vector<std::string> arguments) const {
    return run_polykern(std::move(arguments), folder.path(), variables);
  }

  /// The JSON of a command that must end with that status.
  JsonValue json(std::vector<std::string> arguments, int status = 0) const {
    arguments.emplace_back("--json");
    const Outcome outcome = run(std::move(arguments));
    REQUIRE_MESSAGE(outcome.status == status, outcome.errors, outcome.output);
    return outcome.json();
  }

  TemporaryFolder folder;
  Environment variables;
};

/// Checks that there is exactly one problem, and that its cause and fix mention all of `parts`.
inline void check_problem(const JsonValue& json, std::initializer_list<std::string_view> parts) {
  REQUIRE_MESSAGE(json["problems"].list().size() == 1, json_text(json["problems"]));
  check_mentions(json["problems"].list()[0]["what"].text() + '\n' + json["problems"].list()[0]["fix"].text(),
                 parts);
}

}  // namespace polykern::test
