#include "host/services/report/figures.hpp"

#include <fmt/core.h>

#include <polykern/report.hpp>

#include "host/services/report/formats.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {

std::vector<FigureFile> files_of(const Chart& chart) {
  std::vector<FigureFile> files;
  const auto add_scene = [&](const plot::Scene& scene, const std::string& name, const std::string& kind) {
    files.push_back({name + ".svg", kind + "SVG", "image/svg+xml", to_svg(scene, chart.title)});
    if (plot::why_no_pdf().empty())
      files.push_back({name + ".pdf", kind + "PDF", "application/pdf", to_pdf(scene, chart.title)});
  };
  add_scene(chart.scene, chart.name, "");
  if (chart.wide) add_scene(*chart.wide, chart.name + "-wide", "wide ");
  if (chart.table) files.push_back(file_of({chart.name, chart.title, *chart.table}));
  return files;
}

FigureFile file_of(const NamedTable& table) {
  return {table.name + ".tex", "LaTeX", "application/x-tex", to_latex(table.table, table.title)};
}

}  // namespace polykern::services

namespace polykern {

std::vector<std::filesystem::path> save_figures(const std::filesystem::path& folder,
                                                const std::vector<Results>& runs, const Monitor& monitor) {
  const services::Summary summary = services::summarize(services::with_distinct_hosts(runs));
  std::vector<services::FigureFile> files;
  for (const services::Charts* charts : {&summary.leading, &summary.others}) {
    for (const services::Chart& chart : *charts)
      std::ranges::move(files_of(chart), std::back_inserter(files));
  }
  for (const services::NamedTable& table : summary.tables) files.push_back(file_of(table));

  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("cannot save figures in \"{}\": {}", folder.string(), error.message()));
  std::vector<std::filesystem::path> paths;
  for (const services::FigureFile& file : files)
    os::write_file(paths.emplace_back(folder / file.name), file.bytes);
  if (const std::string why = services::plot::why_no_pdf(); !why.empty())
    monitor.notice("warning: the charts are not saved as PDF, since " + why);
  return paths;
}

}  // namespace polykern
