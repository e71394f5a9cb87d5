#include "host/report/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/runtime.hpp>

#include "host/bench/table.hpp"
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
  return value == nullptr || value->data.index() == 0 ? std::nullopt : std::optional(value->number());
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
  if (const io::Value* parameters = record.find("variant_parameters")) {
    for (const io::Field& field : parameters->record())
      result.report.parameters[field.key] = static_cast<std::int64_t>(field.value.number());
  }
  if (result.status != bench::Status::ok) return result;
  result.kernel = samples_in(record, "kernel");
  result.total = samples_in(record, "total");
  result.speedup = number_if_any(record, "speedup");
  result.share_of_limit = number_if_any(record, "share_of_limit");
  result.above_limit = record.find("above_limit") != nullptr && io::to_text(record["above_limit"]) == "true";
  result.report.build_seconds = number_if_any(record, "build_seconds").value_or(0);
  const std::string unit = text_or_empty(record, "rate_unit");
  result.work = {.bytes = number_if_any(record, "bytes").value_or(0),
                 .operations = number_if_any(record, "operations").value_or(0),
                 .amount = number_if_any(record, "rate").value_or(0) * result.kernel.median(),
                 .unit = unit.substr(0, unit.rfind("/s"))};
  if (const io::Value* details = record.find("details")) result.details = details->record();
  return result;
}

// Reads what a report will, while the file's name is still at hand for the message.
void check_device(const io::Value& device) {
  device["id"].text();
  if (device.find("peak") == nullptr) return;
  for (const char* key : {"bytes_per_second", "f32_per_second"}) device["peak"][key].number();
}

bool is_other_hardware(const io::Value& first, const io::Value& second) {
  const auto differ = [](const io::Value& one, const io::Value& other, std::string_view key) {
    return one.find(key) != nullptr && other.find(key) != nullptr &&
           io::to_text(one[key]) != io::to_text(other[key]);
  };
  for (const io::Value& one : first["devices"].list()) {
    for (const io::Value& other : second["devices"].list()) {
      if (!differ(one, other, "id") && differ(one, other, "name")) return true;
    }
  }
  return differ(first, second, "processor");
}

}  // namespace

io::Record to_record(const Document& document) {
  io::List results;
  for (const bench::Result& result : document.results) results.emplace_back(bench::to_record(result));
  io::Record record{
      {"schema", kSchema}, {"version", version()}, {"machine", document.machine}, {"results", results}};
  if (!document.study.empty())
    record.insert(record.end(),
                  {{"study", document.study}, {"findings", document.findings}, {"varies", document.varies}});
  return record;
}

Document read_document(const std::filesystem::path& path) {
  const io::Value json = io::from_json(os::read_file(path, kLargestFile), path.string());
  const auto schema = [&] { return json["schema"].number(); };
  try {
    if (schema() <= kSchema) {
      Document document{json["machine"],
                        {},
                        text_or_empty(json, "study"),
                        texts_in(json, "findings"),
                        texts_in(json, "varies")};
      document.host();
      for (const io::Value& device : document.machine["devices"].list()) check_device(device);
      for (const io::Value& record : json["results"].list()) document.results.push_back(result_from(record));
      return document;
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is not a whole results file: {}", path.string(), error.what()));
  }
  throw InputError(fmt::format("{} has schema {}, and this polykern reads up to {}: upgrade polykern",
                               path.string(), schema(), kSchema));
}

void name_machines_apart(std::vector<Document>& documents) {
  for (auto later = documents.begin(); later != documents.end(); ++later) {
    const std::string host = later->host();
    const auto clashes = [&](const Document& earlier) {
      return earlier.host() == later->host() && is_other_hardware(earlier.machine, later->machine);
    };
    for (int number = 2; std::any_of(documents.begin(), later, clashes); ++number) {
      std::ranges::find(std::get<io::Record>(later->machine.data), "host", &io::Field::key)->value =
          fmt::format("{} ({})", host, number);
    }
  }
}

std::vector<Document> with_arms_as_variants(std::vector<Document> documents) {
  for (Document& document : documents) {
    const auto is_arm = [&](const io::Field& field) {
      return std::ranges::count(document.varies, field.key) != 0;
    };
    for (bench::Result& result : document.results) {
      io::Record arm;
      std::ranges::copy_if(result.parameters, std::back_inserter(arm), is_arm);
      std::erase_if(result.parameters, is_arm);
      result.report.variant = bench::describe_problem(result.report.variant, arm);
    }
  }
  return documents;
}

std::string Row::label() const {
  return result->device + ' ' +
         (result->implementation == "polykern" ? result->report.variant : result->implementation);
}

std::vector<Group> group_by_problem(const std::vector<Document>& documents, std::string_view ignoring) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const Document& document : documents) {
    for (const bench::Result& result : document.results) {
      io::Record parameters = result.parameters;
      std::erase_if(parameters, [&](const io::Field& field) { return field.key == ignoring; });
      const std::string title = bench::describe_problem(result.workload, parameters);
      if (places.try_emplace(title, groups.size()).second) groups.push_back({title, {}});
      groups[places[title]].rows.push_back({&document, &result});
    }
  }
  return groups;
}

double size_of(const bench::Result& result) {
  const auto size = std::ranges::find(result.parameters, "size", &io::Field::key);
  const auto* whole =
      size == result.parameters.end() ? nullptr : std::get_if<std::int64_t>(&size->value.data);
  return whole == nullptr ? 0 : static_cast<double>(*whole);
}

}  // namespace polykern::report
