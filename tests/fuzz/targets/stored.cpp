// Files that polykern wrote, and that something else may have changed.
#include <polykern/capture.hpp>
#include <polykern/report.hpp>

#include "host/services/profile/findings.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/kernel_tuning.hpp"
#include "runtime/core/program_cache.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/tuning.hpp"
#include "runtime/cuda/image.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

void cache(std::string_view bytes) {
  using core::ProgramCache;
  // No fuzzer finds a checksum, so the bytes are tried behind a right one too.
  const std::string whole = ProgramCache::encode({});
  const std::string sealed =
      whole.substr(0, whole.find('\n') + 1) + core::digest(bytes) + '\n' + std::string(bytes);
  if (ProgramCache::decode(sealed + ' ')) throw std::logic_error("a damaged entry was taken");
  const ProgramCache::Entry entry =
      ProgramCache::decode(bytes).value_or(ProgramCache::decode(sealed).value());
  require_round_trip(
      [&] { return ProgramCache::decode(ProgramCache::encode(entry)).value().binary == entry.binary; });
}

void cuda_image(std::string_view bytes) {
  const std::string written = cuda::Image::deserialized(bytes).serialized();
  require_round_trip([&] { return cuda::Image::deserialized(written).serialized() == written; });
}

void tuning(std::string_view bytes) {
  const std::string written = core::json_text(core::parse_json(bytes, "in.json"));
  require_round_trip([&] { return core::json_text(core::parse_json(written, "out.json")) == written; });
  accepted([&] { core::parse_kernel_tuning(bytes, "tuning.json"); });
  core::parse_tuning(bytes, "tuning.json");
}

void results(std::string_view bytes) {
  const Results read = load_results(scratch_file("in.json", bytes));
  report({read});
  report(scratch_file("out.html"), {read});
  accepted([&] { diff(read, read); });
  require_round_trip([&] {
    return load_results(scratch_file("out.json", to_json(read))).results.size() == read.results.size();
  });
}

// A launch's index, beside two empty files.
void capture(std::string_view bytes) {
  [[maybe_unused]] static const std::filesystem::path files[] = {scratch_file("kernel.cl", ""),
                                                                 scratch_file("x.npy", "")};
  load_capture(scratch_file("launch.json", bytes));
}

// The recorder maps its journal into a program, which may write anywhere.
void journal(std::string_view bytes) {
  using namespace std::string_view_literals;
  static const std::filesystem::path names = scratch_file("1.names", "\0kernel\0device\0"sv);
  scratch_file("1.journal", bytes);
  services::Habits habits;
  services::read_journal(names, [&](const services::RecordedCall& call) { habits.add(call); });
  habits.findings({});
}

const Registration kStored{{"cache", cache},     {"capture", capture}, {"cuda-image", cuda_image},
                           {"journal", journal}, {"results", results}, {"tuning", tuning}};

}  // namespace
}  // namespace polykern::test::fuzz
