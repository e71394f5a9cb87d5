#include "bindings/opencl/recorder/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "bindings/opencl/recorder/layer.hpp"

namespace polykern::recording {

Journal::Journal(std::string folder) : folder_(std::move(folder)) { create_files(); }

void Journal::create_files() {
  // A process keeps its id when it calls exec.
  stem_ = folder_ + '/' + std::to_string(now()) + '-' + std::to_string(getpid());
  for (const std::string& name : names_) write_name(name);
}

void Journal::write_name(const std::string& name) const {
  std::ofstream(stem_ + kNamesExtension, std::ios::app) << name << '\0';
}

std::uint32_t Journal::index_of(const std::string& name) {
  const auto [known, is_new] = indices_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  if (is_new && !stem_.empty()) write_name(name);
  return known->second;
}

void Journal::grow() {
  constexpr std::size_t kBytes = kRecordsInChunk * sizeof(Record);
  if (stem_.empty()) create_files();
  const int file = open((stem_ + kJournalExtension).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const auto offset = static_cast<off_t>(chunks_ * kBytes);
  // Without its blocks, a full disk would be a SIGBUS in the program.
  void* const chunk = file >= 0 && posix_fallocate(file, offset, kBytes) == 0
                          ? mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset)
                          : MAP_FAILED;
  if (file >= 0) close(file);
  is_full_ = chunk == MAP_FAILED;
  if (is_full_) {
    if (end_ != nullptr) end_[-1].activity = Activity::overflow;
    return;
  }
  ++chunks_;
  free_ = static_cast<Record*>(chunk);
  end_ = free_ + kRecordsInChunk;
}

Record* Journal::append(const Record& record) {
  if (free_ == end_ && !is_full_) grow();
  if (is_full_) return nullptr;
  // The activity is stored last, so that a kill leaves a whole record or none.
  Record unmarked = record;
  unmarked.activity = Activity::none;
  *free_ = unmarked;
  std::atomic_signal_fence(std::memory_order_release);
  free_->activity = record.activity;
  return free_++;
}

void Journal::leave_parents_files() {
  stem_.clear();
  chunks_ = 0;
  free_ = end_ = nullptr;
  is_full_ = false;
}

}  // namespace polykern::recording
