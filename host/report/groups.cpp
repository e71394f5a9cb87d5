#include "host/report/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/bench/table.hpp"
#include "runtime/core/text.hpp"

namespace polykern::report {
namespace {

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

std::string Row::excuse() const {
  return fmt::format("{}: {}{}{}", core::trimmed(label()), name_of(result->status),
                     result->message.empty() ? "" : ": ", result->message);
}

std::string problem_key(std::string_view workload, io::Record parameters) {
  std::ranges::sort(parameters, {}, &io::Field::key);
  return bench::describe_problem(workload, parameters);
}

std::vector<Group> group_by_problem(const std::vector<Document>& documents, std::string_view ignoring) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const Document& document : documents) {
    for (const bench::Result& result : document.results) {
      io::Record parameters = result.parameters;
      std::erase_if(parameters, [&](const io::Field& field) { return field.key == ignoring; });
      const auto [place, is_new] =
          places.try_emplace(problem_key(result.workload, parameters), groups.size());
      if (is_new) groups.push_back({bench::describe_problem(result.workload, parameters), {}});
      groups[place->second].rows.push_back({&document, &result});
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
