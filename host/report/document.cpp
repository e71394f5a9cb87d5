#include "host/report/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"

namespace polykern::report {
namespace {

constexpr int kSchema = 1;
constexpr std::size_t kLargestFile = 256 * core::kMiB;

std::string text_or_empty(const io::Value& record, std::string_view key) {
  return record.find(key) == nullptr ? "" : record[key].text();
}

std::optional<double> number_if_any(const io::Value& record, std::string_view key) {
  const io::Value* value = record.find(key);
  return value == nullptr || std::holds_alternative<std::monostate>(value->data)
             ? std::nullopt
             : std::optional(value->number());
}

std::vector<std::string> texts_in(const io::Value& record, std::string_view key) {
  std::vector<std::string> texts;
  if (record.find(key) == nullptr) return texts;
  for (const io::Value& text : record[key].list()) texts.push_back(text.text());
  return texts;
}

bench::Samples samples_in(const io::Value& record, const std::string& kind) {
  bench::Samples samples;
  if (const io::Value* list = record.find(kind + "_samples")) {
    for (const io::Value& seconds : list->list()) samples.seconds.push_back(seconds.number());
  }
  if (samples.seconds.empty()) samples.seconds.push_back(record[kind + "_seconds"].number());
  if (std::ranges::min(samples.seconds) < 0) throw InputError(fmt::format("a {} time is negative", kind));
  return samples;
}

bench::Status status_named(const std::string& name) {
  using bench::Status;
  for (const Status status : {Status::ok, Status::mismatch, Status::unsupported, Status::failed}) {
    if (name_of(status) == name) return status;
  }
  throw InputError(fmt::format("\"{}\" is not a status", name));
}

bench::Result result_from(const io::Value& record) {
  bench::Result result{.workload = record["workload"].text(),
                       .parameters = record["parameters"].record(),
                       .device = record["device"].text(),
                       .device_name = text_or_empty(record, "device_name"),
                       .implementation = record["implementation"].text(),
                       .status = status_named(record["status"].text()),
                       .message = text_or_empty(record, "message"),
                       .verification = text_or_empty(record, "verification"),
                       .report = {.variant = record["variant"].text(),
                                  .source = text_or_empty(record, "source"),
                                  .notes = texts_in(record, "notes")}};
  if (const io::Value* parameters = record.find("variant_parameters"))
    result.report.parameters = bench::parameters_from(*parameters);
  if (const io::Value* differences = record.find("differences")) result.differences = differences->list();
  if (result.status != bench::Status::ok) return result;
  result.kernel = samples_in(record, "kernel");
  result.total = samples_in(record, "total");
  result.speedup = number_if_any(record, "speedup");
  result.share_of_limit = number_if_any(record, "share_of_limit");
  result.above_limit = record.find("above_limit") != nullptr && io::to_text(record["above_limit"]) == "true";
  result.pace_seconds = number_if_any(record, "pace_seconds");
  result.report.build_seconds = number_if_any(record, "build_seconds").value_or(0);
  const std::string unit = text_or_empty(record, "rate_unit");
  result.work = {.bytes = number_if_any(record, "bytes").value_or(0),
                 .operations = number_if_any(record, "operations").value_or(0),
                 .amount = number_if_any(record, "rate").value_or(0) * result.kernel.median(),
                 .unit = unit.substr(0, unit.rfind("/s"))};
  if (const io::Value* shares = record.find("shares")) {
    for (const io::Value& share : shares->list())
      result.report.shares.push_back(
          {share["device"].text(), share["fraction"].number(), text_or_empty(share, "variant")});
  }
  if (const io::Value* details = record.find("details")) result.details = details->record();
  return result;
}

// Reads what a report will, while the file's name is still at hand for the message.
void check_device(const io::Value& device) {
  device["id"].text();
  if (device.find("peak") == nullptr) return;
  for (const char* key : {"bytes_per_second", "f32_per_second"}) device["peak"][key].number();
}

Document document_from(const io::Value& json) {
  Document document{.machine = json["machine"],
                    .study = text_or_empty(json, "study"),
                    .findings = texts_in(json, "findings"),
                    .varies = texts_in(json, "varies"),
                    .version = text_or_empty(json, "version")};
  document.machine["host"].text();
  for (const io::Value& device : document.machine["devices"].list()) check_device(device);
  for (const io::Value& record : json["results"].list()) document.results.push_back(result_from(record));
  return document;
}

}  // namespace

io::Record to_record(const Document& document) {
  io::List results;
  for (const bench::Result& result : document.results) results.emplace_back(bench::to_record(result));
  io::Record record{{"schema", kSchema},
                    {"version", document.version},
                    {"machine", document.machine},
                    {"results", results}};
  if (!document.study.empty())
    record.insert(record.end(),
                  {{"study", document.study}, {"findings", document.findings}, {"varies", document.varies}});
  return record;
}

Document read_document(const std::filesystem::path& path) {
  const io::Value json = io::from_json(os::read_file(path, kLargestFile), path.string());
  double schema = 0;
  try {
    schema = json["schema"].number();
    if (schema <= kSchema) return document_from(json);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is not a whole results file: {}", path.string(), error.what()));
  }
  throw InputError(fmt::format("{} has schema {}, and this polykern reads up to {}: upgrade polykern",
                               path.string(), schema, kSchema));
}

}  // namespace polykern::report
