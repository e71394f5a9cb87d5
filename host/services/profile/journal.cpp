#include "host/services/profile/journal.hpp"

#include <map>
#include <span>

#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {
namespace {

double seconds_between(std::uint64_t first, std::uint64_t second) {
  return 1e-9 * static_cast<double>(static_cast<std::int64_t>(second - first));
}

}  // namespace

std::vector<std::filesystem::path> recorded_processes(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = os::entries_of(folder);
  std::erase_if(files, [](const auto& file) { return file.extension() != recording::kNamesExtension; });
  return files;
}

void read_journal(const std::filesystem::path& process,
                  const std::function<void(const RecordedCall&)>& on_call) {
  using recording::Activity;
  using recording::Record;
  const auto path = std::filesystem::path(process).replace_extension(recording::kJournalExtension);
  if (!std::filesystem::exists(path)) return;
  const std::vector<std::string> names = core::split(os::read_file(process), '\0');
  const std::string unknown = "(unknown)";
  const auto name_at = [&](std::size_t index) -> const std::string& {
    return index < names.size() ? names[index] : unknown;
  };

  std::map<std::uint32_t, std::uint64_t> clock_offsets;  // from each device's to the host's
  os::InputFile file(path);
  std::vector<Record> chunk(
      std::min<std::uint64_t>(file.size() / sizeof(Record), recording::kRecordsInChunk));
  while (const std::size_t count = file.read(std::as_writable_bytes(std::span(chunk))) / sizeof(Record)) {
    for (Record& record : std::span(chunk).first(count)) {
      if (record.activity == Activity::none) return;
      // The program may have written over its journal, and only 0 and 1 can be read as a bool.
      record.blocks = std::as_bytes(std::span(&record.blocks, 1))[0] != std::byte{0};
      RecordedCall call{record, name_at(record.name), name_at(record.device),
                        seconds_between(0, record.called), seconds_between(record.called, record.returned)};
      call.start = call.called;
      if (record.queued != 0) clock_offsets[record.device] = record.called - record.queued;
      if (call.is(Activity::build) || record.device == 0) {
        call.seconds = call.host_seconds;
      } else if (record.ended != 0 && record.ended >= record.started) {
        call.seconds = seconds_between(record.started, record.ended);
        if (const auto offset = clock_offsets.find(record.device); offset != clock_offsets.end())
          call.start = std::max(call.called, seconds_between(0, record.started + offset->second));
      }
      on_call(call);
    }
  }
}

}  // namespace polykern::services
