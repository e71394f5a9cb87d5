#include "host/results/text.hpp"

#include <fmt/core.h>

#include "runtime/core/json.hpp"

namespace polykern {
namespace {

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

// A driver's strings must not be able to move the cursor.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return text;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

std::string median_of(const Samples& samples) {
  return samples.seconds.empty() ? "" : describe_seconds(samples.median());
}

std::vector<std::string> row_of(const Result& result) {
  const bool is_peer = result.implementation != "polykern";
  std::vector<std::string> row{result.device,
                               is_peer ? "(" + result.implementation + ")" : result.report.variant};
  if (!result.ok()) {
    row.resize(row.size() + 7, "-");
    row.push_back(result.status == Status::mismatch ? "NO" : std::string(name_of(result.status)));
    return row;
  }
  row.insert(row.end(),
             {describe_seconds(result.kernel.median()),
              result.kernel.seconds.size() > 1 ? fmt::format("{:.1f}%", 100 * result.kernel.noise()) : "",
              median_of(result.call), median_of(result.total), describe_rate(result.rate(), result.work.unit),
              result.share_of_limit
                  ? fmt::format("{:.0f}%{}", 100 * *result.share_of_limit, result.above_limit ? "!" : "")
                  : "",
              result.speedup ? three_digits(*result.speedup) + "x" : "",
              result.verification.empty() ? "yes" : "yes, " + result.verification});
  return row;
}

std::string remarks_on(const Result& result) {
  std::vector<std::string> remarks = result.report.notes;
  if (!result.message.empty()) remarks.push_back(result.message);
  for (const auto& [key, value] : result.details) {
    const auto* seconds = key.ends_with("_seconds") ? std::get_if<double>(&value) : nullptr;
    remarks.push_back(seconds != nullptr ? key.substr(0, key.rfind('_')) + ' ' + describe_seconds(*seconds)
                                         : key + ' ' + to_text(value));
  }
  std::string text;
  for (const std::string& remark : remarks) text += fmt::format("  {}: {}\n", result.device, remark);
  return text;
}

}  // namespace

std::string to_text(const Table& table) {
  const auto& [headings, rows] = table;
  std::vector<std::vector<std::string>> lines{{}};
  for (const std::string& heading : headings)
    lines[0].push_back(heading.substr(heading.starts_with('>') ? 1 : 0));
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(headings.size());
  for (const auto& line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column)
      widths.at(column) = std::max(widths.at(column), width_of(line[column]));
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column) {
      const std::string padding(widths[column] - width_of(line[column]), ' ');
      text += (headings[column].starts_with('>') ? padding + printable(line[column])
                                                 : printable(line[column]) + padding) +
              "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string describe_seconds(double seconds) {
  if (seconds < 0.9995e-3) return three_digits(seconds * 1e6) + " us";
  return seconds < 0.9995 ? three_digits(seconds * 1e3) + " ms" : three_digits(seconds) + " s";
}

std::string describe_rate(double rate, std::string_view unit) {
  if (!takes_prefix(unit)) return fmt::format("{:.2e} {}/s", rate, unit);
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; rate >= 999.5 && prefix + 1 < kPrefixes.size(); rate /= 1000) ++prefix;
  return fmt::format("{} {}{}/s", three_digits(rate), kPrefixes[prefix], unit);
}

std::string describe_shares(const std::vector<Share>& shares) {
  std::string text;
  for (const Share& share : shares)
    text += fmt::format("{}{} {:.0f}%", text.empty() ? "" : " + ", share.device, 100 * share.fraction);
  return text;
}

std::string describe_case(std::string_view workload, const Fields& parameters) {
  std::string text(workload);
  for (const Field& field : parameters) text += fmt::format(" {}={}", field.key, to_text(field.value));
  return text;
}

Table table_of(const std::vector<Result>& results) {
  Table table{{"device", "variant", ">kernel", ">noise", ">call", ">total", ">rate", ">of limit", ">speed-up",
               "verified"}};
  for (const Result& result : results) table.rows.push_back(row_of(result));
  return table;
}

std::string case_key(std::string_view workload, Fields parameters) {
  std::ranges::sort(parameters, {}, &Field::key);
  return describe_case(workload, parameters);
}

std::string to_text(const Field::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* real = std::get_if<double>(&value))
    return std::isnan(*real) ? "nan" : fmt::format("{}", *real);
  return std::visit([](const auto& held) { return core::Json(held); }, value)
      .dump(-1, ' ', false, core::Json::error_handler_t::replace);
}

std::string to_text(const std::vector<Result>& results) {
  const auto key = [](const Result& result) { return case_key(result.workload, result.parameters); };
  std::string text;
  for (auto first = results.begin(), last = first; first != results.end(); first = last) {
    last =
        std::find_if(first, results.end(), [&](const Result& result) { return key(result) != key(*first); });
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n",
                        describe_case(first->workload, first->parameters), to_text(table_of({first, last})));
    std::for_each(first, last, [&](const Result& result) { text += remarks_on(result); });
  }
  return text;
}

}  // namespace polykern
