#pragma once

#include "runtime/os/windows/api.hpp"
#include "tests/support/command.hpp"

namespace polykern::test {

/// A program that runs while the test goes on. It is killed if it outlives this.
class Started {
 public:
  /// `flags` are CreateProcess's.
  Started(const std::vector<std::string>& words, const std::filesystem::path& folder,
          const Environment& environment = {}, DWORD flags = 0);
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;
  ~Started() { kill(); }

  DWORD id() const { return GetProcessId(process_.get()); }
  void kill() const { TerminateProcess(process_.get(), 137); }
  Outcome wait() const;

 private:
  TemporaryFolder streams_;
  os::Handle process_;
};

}  // namespace polykern::test
