#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "host/services/profile/journal_format.hpp"

namespace polykern::recording {

/// This process's records, in a shared mapping of a file, so that they outlive a crash or a kill. It keeps no
/// descriptor open, since a program may close those. The caller locks.
class Journal {
 public:
  /// Makes its files at once, which shows that a process used OpenCL.
  explicit Journal(std::string folder);

  /// The index that stands for that name in a record.
  std::uint32_t index_of(const std::string& name);
  /// The record in the file, where it can still be changed; null if the file cannot grow.
  Record* append(const Record& record);
  /// For a forked child, which gets files of its own if it records anything. Names keep their indices.
  void leave_parents_files();

 private:
  void create_files();
  void write_name(const std::string& name) const;
  void grow();

  std::string folder_;
  std::string stem_;  // of both files' paths; empty if they do not exist yet
  std::vector<std::string> names_{""};
  std::unordered_map<std::string, std::uint32_t> indices_{{"", 0}};
  std::size_t chunks_ = 0;
  Record* free_ = nullptr;
  Record* end_ = nullptr;
  bool is_full_ = false;
};

}  // namespace polykern::recording
