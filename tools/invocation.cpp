#include "tools/invocation.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/result.hpp"
#include "host/bench/table.hpp"
#include "host/io/array_file.hpp"
#include "host/io/formats.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/discovery.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/system.hpp"
#include "runtime/os/threads.hpp"
#include "tools/cluster/cluster.hpp"

namespace polykern::cli {
namespace {

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code unknown;  // writing to such a path says what is wrong with it
  const std::filesystem::path found =
      std::filesystem::weakly_canonical(std::filesystem::current_path() / path, unknown);
  return unknown ? path : found;
}

}  // namespace

Invocation::Invocation(io::Settings settings, Console& output, std::stop_token stop_token)
    : Settings(std::move(settings)), console(output), stop(std::move(stop_token)) {
  if (has("--trace")) io::check_output_path(text("--trace"), {".json"});
  if (has("--trace") && has("--output") && resolved(text("--trace")) == resolved(text("--output")))
    throw InputError(fmt::format("--output and --trace name the same file, {}", text("--trace")));
  runtime_options();  // a bad value is refused before any file is read
}

RuntimeOptions Invocation::runtime_options() const {
  return {
      .threads = static_cast<unsigned>(
          count("--threads", cluster == nullptr ? 0 : cluster->threads_for_rank(), 1, cpu::kMostThreads)),
      .memory_limit = has("--memory-limit") ? io::parse_bytes(text("--memory-limit"), "--memory-limit") : 0,
      .guard_zones = has("--check"),
      .trace = has("--trace"),
      .probe_drivers = true,
      .worker = os::executable_path()};
}

const Runtime& Invocation::runtime() {
  if (!runtime_) runtime_.emplace(runtime_options());
  return *runtime_;
}

std::string Invocation::selector(std::string_view otherwise) const {
  const std::string from_environment = os::environment("POLYKERN_DEVICE");
  return text("--device", from_environment.empty() ? otherwise : from_environment);
}

Team Invocation::team() {
  if (cluster != nullptr) return cluster->team_for(runtime(), selector("auto"));
  if (core::lower_case(selector("auto")) != "auto") return runtime().team(selector("auto"));
  const Choice choice = runtime().automatic();
  if (!choice.device.info().runs_kernels())
    console.note(fmt::format("running on {}, because {}", choice.device.info().id, choice.reason));
  return choice.device;
}

std::vector<Team> Invocation::teams() {
  std::vector<Team> chosen;
  for (const std::string& part : core::split(selector("all"), ',')) {
    if (core::lower_case(part) != "all") {
      chosen.push_back(runtime().team(part));
      continue;
    }
    for (const Device& device : runtime().devices()) chosen.emplace_back(device);
  }
  return chosen;
}

CallOptions Invocation::call_options(Report* report, const std::string& label) {
  CallOptions options{.variant = core::lower_case(text("--variant")),
                      .stop = stop,
                      .progress = [this, label](double fraction) { console.progress(label, fraction); },
                      .report = report};
  for (const std::string& setting : texts("--set")) {
    const std::vector<std::string> sides = core::split(setting, '=');
    if (sides.size() != 2) throw InputError(fmt::format("--set takes NAME=NUMBER, not \"{}\"", setting));
    options.parameters[sides[0]] = static_cast<std::int64_t>(io::parse_count(sides[1], "--set " + sides[0]));
  }
  return options;
}

void Invocation::check_outputs(const std::vector<std::string>& flags) const {
  std::map<std::filesystem::path, std::string> claimed;
  for (const std::string& flag : flags) {
    if (!has(flag)) continue;
    io::check_output_path(text(flag));
    const auto [owner, is_new] = claimed.emplace(resolved(text(flag)), flag);
    if (!is_new)
      throw InputError(fmt::format("{} and {} name the same file, {}", owner->second, flag, text(flag)));
  }
}

std::string Invocation::input_path(const std::string& flag) const {
  if (cluster != nullptr && io::is_pipe(text(flag)))
    throw InputError(fmt::format(
        "{} is a pipe, and under --mpi every rank reads the input; save it to a file", text(flag)));
  return text(flag);
}

std::vector<AnyArray> Invocation::load(const std::vector<std::string>& flags, const Loading& loading) {
  std::vector<io::ArrayFile> files;
  for (const std::string& flag : flags) files.emplace_back(text(flag));
  DType type = files.front().stored_type();
  std::vector<Shape> shapes;
  for (const io::ArrayFile& file : files) {
    type = io::promote(type, file.stored_type());
    if (!file.is_text()) shapes.push_back(file.shape());
  }
  type = precision(loading.precisions).value_or(loading.widen ? loading.widen(type) : type);
  if (loading.check && shapes.size() == flags.size()) loading.check(shapes);
  std::size_t bytes = 0;
  for (const Shape& shape : shapes)
    bytes += core::checked_bytes(shape, size_of(type)) / 2;  // halves cannot overflow
  core::require_host_memory(2 * std::min(bytes, SIZE_MAX / 2), "the input");
  team();  // an unknown device is refused before the files are read

  const LoadOptions options{.type = type,
                            .on_notice = [this](std::string_view notice) { console.note(notice); }};
  std::vector<AnyArray> arrays;
  whole_inputs_ = !has("--precision");
  for (io::ArrayFile& file : files) {
    arrays.push_back(loading.as_tables ? file.load_table(options) : file.load(options));
    if (file.lost_digits()) lose_digits();
    whole_inputs_ = whole_inputs_ && file.holds_whole_numbers() && !file.lost_digits();
  }
  return arrays;
}

void Invocation::lose_digits(std::string_view note) {
  if (!note.empty()) console.note(note);
  lost_digits_ = !has("--precision");
}

Report Invocation::compute(const std::vector<AnyArray>& outputs,
                           const std::function<void(const Team&, const CallOptions&)>& work) {
  const Team chosen = team();
  Report report;
  const double start = core::now();
  work(chosen, call_options(&report));
  for (const AnyArray& output : outputs) output.read_bytes();
  report.total_seconds = core::now() - start;
  return report;
}

void Invocation::verify(const std::function<bench::Verdict()>& check) {
  const os::DefaultFloatMode mode;
  if (!has("--verify")) return;
  bench::Verdict verdict = check();
  if (verdict.right && lost_digits_)
    verdict = {.right = true, .method = "right only to the digits that were kept", .conclusive = false};
  console.add({{"verified", verdict.right && verdict.conclusive}, {"verification", verdict.method}});
  if (!verdict.right) throw CheckError("the result is wrong: " + verdict.detail);
  if (!verdict.conclusive) return console.note("--verify: " + verdict.method);
  verified_ = fmt::format(", verified ({})", verdict.method);
}

void Invocation::summarize(const Report& report) {
  for (const std::string& note : report.notes) console.note(note);
  console.add(bench::to_record(report));
  const std::string who =
      report.shares.size() > 1 || cluster != nullptr
          ? bench::describe_shares(report.shares)
          : fmt::format("{} ({})", report.device, runtime().device(report.device).info().name);
  const std::string building =
      report.build_seconds > report.total_seconds / 10
          ? fmt::format(" ({} to open and build)", bench::describe_seconds(report.build_seconds))
          : "";
  console.summary(fmt::format("{}, variant {}{}: kernel {}, total {}{}{}", who, report.variant,
                              report.pieces > 1 ? fmt::format(", {} pieces", report.pieces) : "",
                              bench::describe_seconds(report.kernel_seconds),
                              bench::describe_seconds(report.total_seconds), building, verified_));
}

void Invocation::add_trace(std::string_view json) {
  constexpr double kIdsForEach = 10'000;
  const io::Value trace = io::from_json(json, "a worker's trace");
  for (const io::Value& event : trace["traceEvents"].list()) {
    io::Record fields = event.record();
    for (io::Field& field : fields) {
      if (field.key == "pid" || field.key == "tid")
        field.value = static_cast<int>(field.value.number() + kIdsForEach * worker_traces_);
    }
    worker_events_.emplace_back(std::move(fields));
  }
  ++worker_traces_;
}

void Invocation::finish() {
  if (!has("--trace") || (cluster != nullptr && !cluster->is_root())) return;
  if (worker_traces_ == 0) return runtime().write_trace(text("--trace"));
  os::write_file(text("--trace"),
                 io::to_json(io::Record{{"traceEvents", worker_events_}, {"displayTimeUnit", "ms"}}));
}

}  // namespace polykern::cli
