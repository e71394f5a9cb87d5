#include "host/services/report/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/services/report/ratios.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

bool is_varied_by(const Results& run, std::string_view key) {
  return std::ranges::count(run.varies, key) != 0;
}

// A kernel's macros and ranges may all follow from its size, and the scaling study grows its work by `batch`.
Fields family_parameters(const Row& row) {
  if (is_own_kernel(*row.result)) {
    const std::uint64_t steps = steps_of(*row.result);
    return steps == 1 ? Fields() : Fields{{"steps", steps}};
  }
  Fields parameters = row.result->parameters;
  std::erase_if(parameters, [&](const Field& field) {
    return is_varied_by(*row.run, field.key) || (field.key == "size" && size_of(row, kWorkloadSize) != 0) ||
           (field.key == "batch" && is_varied_by(*row.run, "threads"));
  });
  return parameters;
}

// All that could tell two results of one device and size apart, the most telling first.
Fields settings_of(const Row& row) {
  const Result& result = *row.result;
  Fields settings;
  std::ranges::copy_if(result.parameters, std::back_inserter(settings),
                       [&](const Field& field) { return is_varied_by(*row.run, field.key); });
  if (const DeviceRecord* device = row.device();
      device != nullptr && device->type == "cpu" && !is_varied_by(*row.run, "threads"))
    settings.emplace_back("threads", device->compute_units);
  settings.emplace_back("variant", result.report.variant);
  if (!is_own_kernel(result)) return settings;
  for (const char* list : {"defines", "let"}) {
    const auto* assignments = find_field<std::vector<std::string>>(result.parameters, list);
    for (const std::string& assignment : assignments == nullptr ? std::vector<std::string>() : *assignments) {
      const std::size_t equals = assignment.find('=');
      const Field macro(assignment.substr(0, equals), assignment.substr(equals + 1));
      settings.push_back(macro);
    }
  }
  for (const char* key : {"local", "offset", "global"}) {
    const auto field = std::ranges::find(result.parameters, key, &Field::key);
    if (field != result.parameters.end() && !to_text(field->value).empty()) settings.push_back(*field);
  }
  return settings;
}

// A verified result, on its way into a curve.
struct Placed {
  Row row;
  double size;
  Fields settings;
  Fields arm{};

  std::string value_of(const std::string& key) const {
    const auto found = std::ranges::find(settings, key, &Field::key);
    return found == settings.end() ? "" : to_text(found->value);
  }
};

// A setting that changes only with the size, as the chosen variant or a macro N does, splits no curve.
bool splits(const std::vector<Placed>& results, const std::string& key) {
  std::map<std::pair<double, std::string>, std::string> seen;
  return std::ranges::any_of(results, [&](const Placed& one) {
    const bool at_any_size = key == "threads" || (key == "variant" && is_own_kernel(*one.row.result));
    const auto [first, is_new] =
        seen.try_emplace({at_any_size ? 0 : one.size, describe_case("", one.arm)}, one.value_of(key));
    return is_varied_by(*one.row.run, key) || first->second != one.value_of(key);
  });
}

// Results do not say whether a kernel's source or arguments changed. If repeats of a case differ, they may
// have.
void number_unequal_repeats(std::vector<Placed>& results) {
  std::map<std::pair<double, std::string>, std::vector<Placed*>> repeats;
  for (Placed& one : results) repeats[{one.size, describe_case("", one.arm)}].push_back(&one);
  const auto has_unequal = [](const auto& entry) {
    const auto [quickest, slowest] =
        std::ranges::minmax(entry.second, {}, [](const Placed* one) { return one->row.seconds(); });
    return Speedup({quickest->row, quickest->row.result->kernel}, {slowest->row, slowest->row.result->kernel})
        .is_gain();
  };
  if (std::ranges::none_of(repeats, has_unequal)) return;
  for (const auto& [place, same] : repeats) {
    for (std::size_t index = 0; index < same.size(); ++index) {
      const Field run("run", index + 1);
      same[index]->arm.push_back(run);
    }
  }
}

// From results of one implementation on one device.
void add_curves(Family& family, std::vector<Placed> results) {
  std::vector<std::string> keys;
  for (const Placed& one : results) {
    for (const Field& setting : one.settings) {
      if (std::ranges::count(keys, setting.key) == 0) keys.push_back(setting.key);
    }
  }
  for (const std::string& key : keys) {
    if (!splits(results, key)) continue;
    for (Placed& one : results)
      std::ranges::copy_if(one.settings, std::back_inserter(one.arm),
                           [&](const Field& setting) { return setting.key == key; });
  }
  number_unequal_repeats(results);
  std::map<std::string, std::size_t> places;
  for (const auto& [row, size, settings, arm] : results) {
    const auto [place, is_new] = places.try_emplace(describe_case("", arm), family.curves.size());
    if (is_new) family.curves.push_back({row, arm});
    Measurement& pooled =
        family.curves[place->second].by_size.try_emplace(size, Measurement{row}).first->second;
    std::ranges::copy(row.result->kernel.seconds, std::back_inserter(pooled.kernel.seconds));
    std::ranges::copy(row.result->total.seconds, std::back_inserter(pooled.total.seconds));
  }
}

void find_curves(Family& family) {
  std::vector<std::vector<Placed>> lanes;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
  for (const Row& row : family.rows) {
    const Result& result = *row.result;
    // `copy` and `loads` do other work, to show a limit.
    if (!row.ok() || row.seconds() <= 0 || result.implementation == "copy" ||
        result.implementation == "loads")
      continue;
    const auto [place, is_new] =
        places.try_emplace({row.run->machine.host, result.device, result.implementation}, lanes.size());
    if (is_new) lanes.emplace_back();
    lanes[place->second].push_back({row, size_of(row, family.size_name), settings_of(row)});
  }
  for (std::vector<Placed>& lane : lanes) add_curves(family, std::move(lane));
  std::ranges::stable_partition(family.curves, &Curve::is_ours);
}

// Gives it the name and the title that tell it from the others: its workload and precision, and whichever
// parameters another with those two does not share.
void give_names(Family& family, const std::vector<Family>& all) {
  const auto stem_of = [](const Family& one) {
    const auto* precision = find_field<std::string>(one.parameters, "precision");
    return one.workload + (precision == nullptr ? "" : ' ' + *precision);
  };
  std::string name = family.subject = stem_of(family);
  for (const Field& field : family.parameters) {
    const auto lacks_it = [&](const Family& other) {
      return stem_of(other) == stem_of(family) &&
             std::ranges::none_of(other.parameters, [&](const Field& theirs) {
               return theirs.key == field.key && theirs.value == field.value;
             });
    };
    const bool needs_no_key = field.key == "name" || field.key == "math";
    const std::string text = ' ' + (needs_no_key ? "" : field.key + '=') + to_text(field.value);
    const bool tells_apart = std::ranges::any_of(all, lacks_it);
    if (tells_apart) name += text;
    if (tells_apart || needs_no_key || field.key == "size") family.subject += text;
  }
  family.name = as_file_name(name);
}

}  // namespace

bool Curve::is_on(std::string_view backend) const {
  return device().starts_with(backend) && !core::contains(device(), "+");
}

bool Curve::is_on_gpu() const { return row.device() != nullptr && row.device()->type == "gpu"; }

const Measurement* Curve::at(double size) const {
  const auto found = by_size.find(size);
  return found == by_size.end() ? nullptr : &found->second;
}

std::string Family::title(double size) const {
  return size == 0 ? subject : subject + ", " + describe_size(size);
}

std::string Family::describe_size(double size) const {
  if (size_name == kWorkItems) return fmt::format("{:.0f} {}", size, kWorkItems);
  return fmt::format("{}{}{:.0f}", size_name, is_own_kernel ? " = " : " ", size);
}

std::vector<double> Family::sizes() const {
  std::set<double> all;
  for (const Curve& curve : curves) {
    for (const auto& [size, measured] : curve.by_size) all.insert(size);
  }
  return {all.begin(), all.end()};
}

std::multimap<double, const Curve*> Family::ranking_at(double size) const {
  std::multimap<double, const Curve*> by_time;
  for (const Curve& curve : curves) {
    if (curve.at(size) != nullptr) by_time.emplace(curve.at(size)->kernel.median(), &curve);
  }
  return by_time;
}

std::vector<Family> families_of(const std::vector<Results>& runs) {
  std::vector<Family> families;
  std::map<std::pair<std::string, bool>, std::size_t> places;
  for (const Results& run : runs) {
    if (run.sweep) continue;
    for (const Result& result : run.results) {
      const Row row{&run, &result};
      const Fields parameters = family_parameters(row);
      const auto [place, is_new] =
          places.try_emplace({case_key(result.workload, parameters), is_own_kernel(result)}, families.size());
      if (is_new) families.push_back({result.workload, parameters, is_own_kernel(result)});
      families[place->second].rows.push_back(row);
    }
  }
  for (Family& family : families) {
    if (family.is_own_kernel) family.size_name = size_name_of(family.rows);
    std::ranges::stable_sort(family.rows, {}, [&](const Row& row) { return size_of(row, family.size_name); });
    give_names(family, families);
    find_curves(family);
  }
  return families;
}

std::string as_file_name(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string spaced = core::lower_case(text.substr(0, kLongest));
  std::ranges::replace_if(
      spaced,
      [](char letter) {
        return !(letter >= 'a' && letter <= 'z') && !(letter >= '0' && letter <= '9') && letter != '_';
      },
      ' ');
  const std::string name = core::joined(core::words(spaced), "-");
  return name.empty() ? "unnamed" : name;
}

}  // namespace polykern::services
