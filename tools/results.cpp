#include "tools/results.hpp"

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/fractal.hpp>

#include "host/bench/peak.hpp"
#include "host/io/formats.hpp"
#include "host/report/formats.hpp"
#include "host/workloads/fractal/bands.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"

namespace polykern::cli {
namespace {

// Counts are the same on every device, so a picture can be drawn again rather than stored.
report::Gallery gallery_of(Invocation& invocation, const std::vector<report::Document>& documents) {
  std::map<std::string, double> iterations;
  for (const report::Document& document : documents) {
    for (const bench::Result& result : document.results) {
      const io::Value parameters = result.parameters;
      if (result.workload != "fractal" || parameters.find("name") == nullptr ||
          parameters.find("iterations") == nullptr)
        continue;
      // A newer polykern may have drawn one that this one does not know.
      if (std::ranges::count(fractals::fractal_names(), io::to_text(parameters["name"])) == 0) continue;
      double& most = iterations[parameters["name"].text()];
      most = std::clamp(parameters["iterations"].number(), most, 2000.0);
    }
  }
  std::vector<report::Picture> pictures;
  const os::ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "picture.png";
  for (const auto& [name, most] : iterations) {
    const fractals::Scene scene =
        fractals::scene_of({.fractal = fractal_named(name),
                            .width = 400,
                            .height = 300,
                            .iterations = static_cast<std::uint32_t>(std::max(most, 1.0))});
    fractals::write_bands(file, scene, "", [&](const fractals::BandSink& sink) {
      fractals::count_in_bands(invocation.runtime().device("openmp"), scene, {}, sink);
    });
    pictures.push_back({name, os::read_file(file)});
  }
  return {"Fractals", "The views that were timed, drawn small.", std::move(pictures)};
}

}  // namespace

io::Value describe_machine(const std::vector<Team>& teams) {
  std::vector<Device> devices;
  for (const Team& team : teams) {
    std::ranges::copy_if(team.members(), std::back_inserter(devices),
                         [&](const Device& device) { return std::ranges::count(devices, device) == 0; });
  }
  return bench::describe_machine(devices);
}

void check_results_output(const Invocation& invocation) {
  if (invocation.has("--output"))
    io::check_output_path(invocation.text("--output"), {".json", ".csv", ".md", ".html"});
}

void save_results(Invocation& invocation, const std::vector<report::Document>& documents, io::Record json) {
  if (!invocation.has("--output")) return;
  json.push_back({"notes", invocation.console.notes()});
  const std::string extension = io::extension_of(invocation.text("--output"));
  os::write_file(invocation.text("--output"),
                 extension == ".json"  ? io::to_json(json)
                 : extension == ".csv" ? report::to_csv(documents)
                 : extension == ".md"  ? report::to_markdown(documents)
                                       : report::to_html(documents, gallery_of(invocation, documents)));
}

ExitStatus conclude(Invocation& invocation, const report::Document& document) {
  const io::Record json = report::to_record(document);
  invocation.console.add(json);
  const auto has = [&](bench::Status status) {
    return std::ranges::count(document.results, status, &bench::Result::status) != 0;
  };
  if (!has(bench::Status::ok) && !has(bench::Status::mismatch)) {
    throw UnsupportedError("nothing could be measured" +
                           (document.results.empty() ? "" : ": " + document.results.front().message));
  }
  save_results(invocation, {document}, json);
  return has(bench::Status::mismatch) ? kCheckFailed : has(bench::Status::failed) ? kDeviceFailed : kDone;
}

}  // namespace polykern::cli
