#include <polykern/fractal.hpp>
#include <polykern/report.hpp>

#include "host/io/formats.hpp"
#include "host/services/plot/lettering.hpp"
#include "host/services/report/formats.hpp"
#include "host/services/report/summary.hpp"
#include "host/workloads/fractal/scene.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"

namespace polykern {
namespace {

// Counts are the same on every device, so a picture can be drawn again rather than stored.
services::Gallery gallery_of(const std::vector<Results>& runs) {
  std::map<std::string, std::int64_t> iterations;
  for (const Results& run : runs) {
    for (const Result& result : run.results) {
      const auto* name = find_field<std::string>(result.parameters, "name");
      const auto* count = find_field<std::int64_t>(result.parameters, "iterations");
      // A file from a later release may name an unknown fractal.
      if (result.workload == "fractal" && name != nullptr && count != nullptr &&
          std::ranges::count(workloads::fractal::fractal_names(), *name) != 0)
        iterations[*name] = std::max(iterations[*name], std::clamp<std::int64_t>(*count, 1, 2000));
    }
  }
  services::Gallery gallery{"Fractals", "The views that were timed, drawn small."};
  for (const auto& [name, most] : iterations) {
    const os::ScratchFolder folder;
    const std::filesystem::path file = folder.path() / "picture.png";
    save_fractal(Runtime().device("openmp"), file,
                 {fractal_named(name), 400, 300, static_cast<std::uint32_t>(most)});
    gallery.pictures.push_back({name, os::read_file(file)});
  }
  return gallery;
}

}  // namespace

void report(const std::filesystem::path& path, const std::vector<Results>& runs) {
  io::require_extension("write results to", path, {".json", ".csv", ".md", ".html"});
  const std::string extension = io::extension_of(path);
  if (extension == ".json" && runs.size() != 1)
    throw InputError("a .json file holds one run; several can be merged into .html, .md or .csv");
  const std::vector<Results> named = services::with_distinct_hosts(runs);
  os::write_file(path, extension == ".json"  ? to_json(runs.front())
                       : extension == ".csv" ? services::to_csv(named)
                       : extension == ".md"  ? services::to_markdown(named)
                                             : services::to_html(named, gallery_of(named)));
}

std::string report(const std::vector<Results>& runs) {
  const std::vector<Results> arranged = services::with_arms_as_variants(services::with_distinct_hosts(runs));
  std::vector<Result> results;
  for (const services::Group& group : services::group_by_case(arranged)) {
    for (const services::Row& row : group.rows)
      results.emplace_back(*row.result).device.insert(0, runs.size() > 1 ? row.run->machine.host + ' ' : "");
  }
  std::string text = to_text(results);
  for (const Results& run : arranged) {
    if (run.sweep) text += '\n' + (runs.size() > 1 ? run.machine.host + '\n' : "") + to_text(*run.sweep);
  }
  return text;
}

std::vector<std::string> findings(const std::vector<Results>& runs) {
  std::vector<std::string> all;
  for (const Results& run : runs) std::ranges::copy(run.findings, std::back_inserter(all));
  std::ranges::copy(services::summarize(services::with_distinct_hosts(runs)).findings,
                    std::back_inserter(all));
  // A name in a file must not be able to move a terminal's cursor.
  for (std::string& sentence : all) sentence = services::plot::printable(sentence);
  return all;
}

}  // namespace polykern
