#include "host/files/file_job.hpp"

#include <fmt/core.h>

#include <polykern/cluster.hpp>

#include "host/io/array_file.hpp"
#include "host/io/formats.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {

void FileJob::check_outputs(const std::vector<std::string>& names) const {
  std::map<std::filesystem::path, std::string> claimed;
  for (const std::string& name : names) {
    if (!has(name)) continue;
    check_output(text(name));
    const auto [owner, is_new] =
        claimed.emplace(std::filesystem::weakly_canonical(std::filesystem::absolute(text(name))), name);
    if (!is_new)
      throw InputError(fmt::format("`{}` and `{}` name the same file, {}", owner->second, name, text(name)));
  }
}

std::string FileJob::input_path(const std::string& name) const {
  if (cluster != nullptr && io::is_pipe(text(name)))
    throw InputError(fmt::format(
        "{} is a pipe, and on a cluster every rank reads the input; save it to a file", text(name)));
  return text(name);
}

std::vector<AnyArray> FileJob::load(const std::vector<std::string>& names, const Loading& loading) {
  std::vector<io::ArrayFile> files;
  for (const std::string& name : names) files.emplace_back(text(name));
  DType type = files.front().stored_type();
  std::vector<Shape> shapes;
  for (const io::ArrayFile& file : files) {
    type = io::promote(type, file.stored_type());
    if (!file.is_text()) shapes.push_back(file.shape());
  }
  type = precision(loading.precisions).value_or(loading.widen ? loading.widen(type) : type);
  if (loading.check && shapes.size() == names.size()) loading.check(shapes);
  std::size_t bytes = 0;
  for (const Shape& shape : shapes)
    bytes += core::checked_bytes(shape, size_of(type)) / 2;  // halves cannot overflow
  core::require_host_memory(2 * std::min(bytes, SIZE_MAX / 2), "the input");
  team();  // an unknown device is refused before the files are read

  const LoadOptions options{.type = type, .on_notice = options_.monitor.on_notice};
  std::vector<AnyArray> arrays;
  whole_inputs_ = !has("precision");
  for (io::ArrayFile& file : files) {
    arrays.push_back(loading.as_tables ? file.load_table(options) : file.load(options));
    if (file.lost_digits()) lose_digits();
    whole_inputs_ = whole_inputs_ && file.holds_whole_numbers() && !file.lost_digits();
  }
  return arrays;
}

void FileJob::lose_digits(std::string_view note) {
  if (!note.empty()) notice(note);
  lost_digits_ = !has("precision");
}

void FileJob::compute(const std::vector<AnyArray>& outputs,
                      const std::function<void(const Team&, const CallOptions&)>& work) {
  const Team chosen = team();
  CallOptions call = options_.call;
  call.report = &result_.report;
  const double start = core::now();
  work(chosen, call);
  for (const AnyArray& output : outputs) output.read_bytes();
  result_.report.total_seconds = core::now() - start;
}

void FileJob::merge_reports(double fraction) {
  const double start = core::now();
  result_.report = cluster->merge(result_.report, fraction);
  result_.report.total_seconds += core::now() - start;  // the root has now heard from the slowest rank
}

void FileJob::verify(const std::function<Verdict()>& check) {
  const os::DefaultFloatMode mode;
  if (!has("verify")) return;
  Verdict verdict = check();
  if (verdict.right && lost_digits_)
    verdict = {.right = true, .method = "right only to the digits that were kept", .conclusive = false};
  add({{"verified", verdict.right && verdict.conclusive}, {"verification", verdict.method}});
  if (!verdict.right) throw CheckError("the result is wrong: " + verdict.detail);
  if (!verdict.conclusive) return notice("`verify`: " + verdict.method);
  result_.verified_by = verdict.method;
}

}  // namespace polykern
