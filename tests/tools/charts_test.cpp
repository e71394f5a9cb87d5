// What a report finds and draws, from times that are made up.
#include <fmt/core.h>

#include <polykern/report.hpp>
#include <set>

#include "host/services/plot/lettering.hpp"
#include "host/services/report/formats.hpp"
#include "host/services/report/summary.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

namespace plot = services::plot;

Samples spread_around(double seconds, double spread) {
  return {{seconds * (1 - spread), seconds, seconds * (1 + spread)}};
}

Result timed_product(const std::string& device, int size, double seconds, double spread = 0.01) {
  return {.workload = "matmul",
          .parameters = {{"size", size}, {"precision", "f32"}},
          .device = device,
          .device_name = device == "openmp" || device == "serial" ? "a CPU" : "a GPU",
          .work = {.bytes = 12.0 * size * size,
                   .operations = 2.0 * size * size * size,
                   .amount = 2.0 * size * size * size,
                   .unit = "FLOP"},
          .kernel = spread_around(seconds, spread),
          .total = spread_around(2 * seconds, spread)};
}

// As `compare` records it, with `--let N=items --global N`.
Result timed_kernel(const std::string& device, int items, double seconds,
                    const std::string& file = "blur.cl") {
  Result result = timed_product(device, 1, seconds);
  result.workload = "blur";
  result.parameters = {{"global", "N"},
                       {"local", ""},
                       {"defines", std::vector<std::string>()},
                       {"steps", 2},
                       {"let", std::vector{"N=" + std::to_string(items)}}};
  result.report.variant = file;
  result.work = {.amount = 2.0 * items, .unit = "items"};
  return result;
}

Results run_of(std::vector<Result> results, std::uint64_t threads = 4) {
  Results run{.machine = {.host = "lab"}, .results = std::move(results)};
  for (const std::string id : {"opencl:0", "cuda:0", "openmp", "serial"}) {
    const bool is_gpu = core::contains(id, ":");
    run.machine.devices.push_back({.id = id,
                                   .name = is_gpu ? "a GPU" : "a CPU",
                                   .type = is_gpu ? "gpu" : "cpu",
                                   .compute_units = id == "openmp" ? threads : 1});
  }
  return run;
}

Results run_of_products() {
  std::vector<Result> results;
  for (const int size : {128, 256, 512, 1024}) {
    const double work = 1e-12 * size * size * size;
    for (const auto& [device, seconds] : {std::pair("opencl:0", 2e-5 + work),
                                          std::pair("cuda:0", 1e-5 + work), std::pair("serial", 100 * work)})
      results.push_back(timed_product(device, size, seconds));
    results.emplace_back(timed_product("cuda:0", size, 2 * work)).implementation = "cublas";
  }
  results.emplace_back(timed_product("cuda:0", 64, 1e-5)).workload = "other";
  return run_of(results);
}

services::Charts all_charts(const std::vector<Results>& runs) {
  services::Summary summary = services::summarize(runs);
  summary.leading.insert(summary.leading.end(), summary.others.begin(), summary.others.end());
  return summary.leading;
}

services::Chart chart_named(const std::vector<Results>& runs, const std::string& name) {
  const services::Charts charts = all_charts(runs);
  const auto found = std::ranges::find(charts, name, &services::Chart::name);
  REQUIRE_MESSAGE(found != charts.end(), name);
  return *found;
}

// Each series has a tip on each of its markers.
std::vector<plot::Path> markers_of(const services::Chart& chart, const std::string& series) {
  std::vector<plot::Path> markers = chart.scene.paths;
  std::erase_if(markers, [&](const plot::Path& path) { return !path.tip.starts_with(series + ": "); });
  return markers;
}

std::string findings_in(const std::vector<Results>& runs) { return core::joined(findings(runs), "\n"); }

}  // namespace

TEST_CASE("a report states a ratio only beyond the noise") {
  const auto against_cuda = [](double seconds, double spread) {
    return findings_in(
        {run_of({timed_product("opencl:0", 64, seconds, spread), timed_product("cuda:0", 64, 1, spread)})});
  };
  check_mentions(against_cuda(1.25, 0.01),
                 {"OpenCL is 0.80× as fast as CUDA",
                  "CUDA is the quickest, at 1.00 s, which is 1.25× as fast as OpenCL."});
  for (const std::string& text : {against_cuda(1.25, 0.2), against_cuda(1.01, 0)}) {
    check_mentions(text, {"OpenCL is about as fast as CUDA", "CUDA and OpenCL are level within the noise"});
    CHECK(!core::contains(text, "× as fast"));
  }
  // Runs that did not take turns may have drifted apart.
  check_mentions(
      findings_in({run_of({timed_product("opencl:0", 64, 1.06)}), run_of({timed_product("cuda:0", 64, 1)})}),
      {"level within the noise"});
}

TEST_CASE("a report says first that a result is wrong") {
  Results run = run_of_products();
  run.results[1].status = Status::mismatch;
  CHECK(findings({run}).front() == "The result of matmul on CUDA is wrong, and has no time.");
}

TEST_CASE("a page opens with its findings and a few charts") {
  const std::vector<Results> runs{run_of_products()};
  CHECK(services::summarize(runs).leading.size() == 4);
  check_mentions(findings_in(runs), {"OpenCL against CUDA, in 4 cases: CUDA is quicker in 3, by up to 1.83× "
                                     "(matmul f32, size 128); they are level within the noise in 1."});
  const std::string page = services::to_html(runs, {});
  CHECK(page.find("<h2>Findings") < page.find("<svg"));
  CHECK(page.rfind("<svg") < page.find("<table"));
}

TEST_CASE("a kernel's results at several sizes make one curve for each device and file") {
  std::vector<Results> runs;
  for (const int items : {1000, 10000, 100000}) {
    runs.push_back(
        run_of({timed_kernel("cuda:0", items, 1e-4), timed_kernel("cuda:0", items, 5e-5, "blur.cu"),
                timed_kernel("serial", items, 1e-7 * items)}));
  }
  const services::Chart times = chart_named(runs, "blur-time");
  for (const char* series : {"CUDA blur.cl", "CUDA blur.cu", "serial"})
    CHECK(markers_of(times, series).size() == 3);
  CHECK(chart_named(runs, "blur-speedup").findings ==
        std::vector<std::string>{"blur: CUDA blur.cu goes from 2.00× as fast as serial at N = 1000 to "
                                 "200× as fast as serial at N = 100000."});
  runs.resize(1);
  check_mentions(chart_named(runs, "blur-time").findings.at(0),
                 {"blur, N = 1000: CUDA blur.cu is the quickest, at 50.0 µs"});
}

TEST_CASE("one problem has one size, though tuning gives each device its own range") {
  for (const auto& [range, size] : {std::pair{"N/TILE", "N = 1000"}, {"1000/TILE", "250 work-items"}}) {
    Results run = run_of({timed_kernel("cuda:0", 1000, 1e-4), timed_kernel("serial", 1000, 1e-2)});
    for (Result& result : run.results) {
      result.parameters.front().value = std::string(range);
      result.work.amount /= result.device == "serial" ? 8 : 4;
    }
    check_mentions(findings_in({run}), {fmt::format("blur, {}: CUDA is the quickest", size), "100× as fast"});
  }
}

TEST_CASE("repeats of a case are pooled only if they agree") {
  const auto before_and_after = [](double seconds) {
    return findings_in(
        {run_of({timed_kernel("cuda:0", 1000, 1e-4)}), run_of({timed_kernel("cuda:0", 1000, seconds)})});
  };
  check_mentions(before_and_after(1e-4), {"CUDA takes 100 µs"});
  check_mentions(before_and_after(2e-3), {"CUDA run=1 is the quickest", "20.0× as fast as CUDA run=2"});
}

TEST_CASE("a kernel's results with other steps are another problem") {
  Results longer = run_of({timed_kernel("cuda:0", 1000, 1e-3), timed_kernel("serial", 1000, 3e-3)});
  for (Result& result : longer.results)
    std::ranges::find(result.parameters, "steps", &Field::key)->value = std::int64_t{20};
  const std::vector runs{run_of({timed_kernel("cuda:0", 1000, 1e-4)}), longer};
  check_mentions(chart_named(runs, "blur-steps-20-time").findings.at(0),
                 {"at 1.00 ms, which is 3.00× as fast"});
}

TEST_CASE("a kernel's table goes by size, and has its tuned values") {
  std::vector<Results> runs{run_of({timed_kernel("cuda:0", 1024, 1e-4)}),
                            run_of({timed_kernel("cuda:0", 256, 1e-5)})};
  runs[0].results[0].report.parameters = {{"TILE", 16}};
  const services::NamedTable listing = services::summarize(runs).tables.back();
  CHECK(listing.title == "blur global=N steps=2");
  CHECK(listing.table.rows.at(0).front() == "N=256");
  CHECK(listing.table.rows.at(1).front() == "N=1024 TILE=16");
}

TEST_CASE("two devices of one back end are named by their types, if those differ") {
  Results run = run_of({timed_product("opencl:0", 64, 1), timed_product("opencl:1", 64, 4)});
  run.machine.devices.push_back({.id = "opencl:1", .name = "another", .type = "cpu"});
  check_mentions(findings_in({run}), {"OpenCL GPU is the quickest", "as fast as OpenCL CPU"});
  run.machine.devices.back().type = "gpu";
  check_mentions(findings_in({run}), {"opencl:0 is the quickest", "as fast as opencl:1"});
}

TEST_CASE("a variant that follows the size splits no curve, and two at one size do") {
  Results run = run_of({timed_product("cuda:0", 64, 1), timed_product("cuda:0", 128, 2)});
  run.results[0].report.variant = "small";
  run.results[1].report.variant = "large";
  CHECK(markers_of(chart_named({run}, "matmul-f32-time"), "CUDA").size() == 2);
  run.results.emplace_back(timed_product("cuda:0", 128, 3)).report.variant = "small";
  CHECK(markers_of(chart_named({run}, "matmul-f32-time"), "CUDA small").size() == 2);
}

TEST_CASE("runs on more threads, and teams of more devices, give charts of scaling") {
  std::vector<Results> runs;
  for (const auto& [threads, seconds] : {std::pair(1, 6.0), std::pair(2, 3.0), std::pair(4, 2.0)})
    runs.push_back(run_of({timed_product("openmp", 64, seconds)}, threads));
  const services::Chart threads = chart_named(runs, "matmul-f32-threads");
  check_mentions(threads.findings.at(0), {"on 4 threads it is 3.00× as fast as on one"});
  CHECK(threads.table.value().rows.back().back() == "75%");

  const Results team = run_of({timed_product("cuda:0", 64, 3), timed_product("opencl:0", 64, 6),
                               timed_product("cuda:0+opencl:0", 64, 2)});
  check_mentions(chart_named({team}, "matmul-f32-devices").findings.at(0),
                 {"on 2 devices it is 1.50× as fast as on one"});
}

TEST_CASE("work that grows with the threads counts towards their speed-up") {
  Results study = run_of({timed_product("openmp", 64, 1), timed_product("openmp", 64, 1.25)});
  study.varies = {"threads", "work"};
  for (const int threads : {1, 2}) {
    Result& result = study.results[threads - 1];
    result.parameters.insert(result.parameters.end(),
                             {{"batch", threads}, {"threads", threads}, {"work", "growing"}});
    result.work.amount *= threads;
  }
  CHECK(markers_of(chart_named({study}, "matmul-f32-threads"), "OpenMP work=growing").at(1).tip ==
        "OpenMP work=growing: 1.60×");
}

TEST_CASE("a device has one colour throughout, and series differ without colour") {
  const std::vector<Results> runs{run_of_products()};
  for (const char* name : {"matmul-f32-time", "matmul-f32-speedup", "matmul-f32-total", "matmul-f32-rate"}) {
    const services::Chart chart = chart_named(runs, name);
    CHECK(markers_of(chart, "OpenCL").at(0).stroke.light == plot::kPalette[0].light);
    for (const char* series : {"CUDA", "cuBLAS"})
      CHECK(markers_of(chart, series).at(0).stroke.light == plot::kPalette[1].light);
  }
  std::set<std::pair<std::size_t, bool>> markers;
  std::set<std::vector<int>> dashes;
  for (const plot::Look& look : services::Legend(runs).looks_of(services::families_of(runs).front().curves)) {
    markers.emplace(look.marker, look.hollow);
    dashes.insert(look.dashes());
  }
  CHECK(markers.size() == 4);
  CHECK(dashes.size() == 4);
}

TEST_CASE("an axis is logarithmic, and an error bar spans the interval") {
  const plot::Scene scene =
      draw(plot::LineChart{{"x"}, {"y"}, {{"a", {}, {{1, {1}}, {10, {10, 1, 100}}, {100, {100}}}}}}).value();
  const std::vector<plot::Path> markers = markers_of({.scene = scene}, "a");
  const auto top_of = [&](std::size_t index) { return markers.at(index).points.front(); };
  CHECK(top_of(1).x == doctest::Approx((top_of(0).x + top_of(2).x) / 2));
  CHECK(top_of(1).y == doctest::Approx((top_of(0).y + top_of(2).y) / 2));
  const auto bar =
      std::ranges::find(scene.paths, 6U, [](const plot::Path& path) { return path.points.size(); });
  REQUIRE(bar != scene.paths.end());
  CHECK(bar->points.front().y - bar->points.back().y == doctest::Approx(top_of(0).y - top_of(2).y));
}

TEST_CASE(
    "every chart fits a column and a page, with text of 7 points or more, whatever its names and times") {
  std::vector<Results> runs{run_of_products(),
                            run_of({timed_product("opencl:0", 128, 1e-300),
                                    timed_product("opencl:0", 256, 1e300), timed_product("serial", 128, 0)})};
  runs[1].machine.host = std::string(70, 'W');
  for (int index = 0; index < 80; ++index)
    runs[0].results.emplace_back(timed_product("cuda:0", 8, 1)).workload = "kernel_" + std::to_string(index);
  for (const services::Chart& chart : all_charts(runs)) {
    CAPTURE(chart.name);
    CHECK(chart.scene.width * 25.4 / 72 == doctest::Approx(85).epsilon(0.001));
    CHECK(chart.scene.height < 720);
    const auto is_inside = [&](plot::Position at) {
      return at.x >= 0 && at.x <= chart.scene.width && at.y >= 0 && at.y <= chart.scene.height;
    };
    CHECK(std::ranges::all_of(chart.scene.paths, [&](const plot::Path& path) {
      return std::ranges::all_of(path.points, is_inside);
    }));
    CHECK(std::ranges::all_of(chart.scene.labels, [&](const plot::Label& label) {
      const double width = label.upright ? 0 : plot::width_of(label.text, label.size);
      const double left = label.at.x - width * static_cast<int>(label.anchor) / 2;
      return label.size >= 7 && is_inside({left, label.at.y}) && is_inside({left + width, label.at.y});
    }));
  }
}

TEST_CASE("--figures saves and lists the files that the page links to") {
  const TemporaryFolder folder;
  folder.write("a.json", to_json(run_of_products()));
  const Outcome outcome =
      run_polykern(core::words("report a.json -o page.html --figures paper/figures --json"), folder.path());
  REQUIRE(outcome.status == 0);
  const std::string page = contents_of(folder / "page.html");
  const JsonValue json = outcome.json();
  for (const JsonValue& file : json["figures"].list()) {
    CHECK(std::filesystem::file_size(folder / file.text()) > 0);
    check_mentions(page, {"download='" + Path(file.text()).filename().string() + '\''});
  }
  check_mentions(contents_of(folder / "paper/figures/matmul-f32-time.svg"),
                 {"xmlns=", "width='241.0pt'", ">cuBLAS</text>"});
  check_mentions(contents_of(folder / "paper/figures/matmul-f32-time.tex"),
                 {"size & OpenCL & CUDA & serial & cuBLAS \\\\\n", "128 & 22.1 $\\mu$s & 12.1 $\\mu$s"});
  check_fails(run_polykern(core::words("report a.json --figures a.json"), folder.path()), 2,
              {"cannot save figures in \"a.json\""});
}

TEST_CASE("names stay text in SVG, LaTeX and the names of files") {
  const TemporaryFolder folder;
  Results run = run_of({timed_product("<a&b>\x01\xff", 64, 1)});
  run.results[0].workload = "../../Up\n\\end{x}";
  const auto files = save_figures(folder / "in", {run});
  CHECK(std::ranges::all_of(files, [&](const auto& file) { return file.parent_path() == folder / "in"; }));
  check_mentions(contents_of(folder / "in/up-end-x-f32-time.svg"), {">&#60;a&#38;b&#62; ?</text>"});
  check_mentions(services::to_latex({{"a"}, {{"[1] \\input{x} 5% $_^~#&--"}}}, "two\nlines"),
                 {"% two lines\n",
                  "\n{[}1{]} \\textbackslash{}input\\{x\\} 5\\% "
                  "\\$\\_\\textasciicircum{}\\textasciitilde{}\\#\\&-{}- \\\\\n"});
}

TEST_CASE("a PDF has its text as text, in an embedded font") {
  const plot::Scene scene{.height = 50, .labels = {{{5, 20}, "a(b\\ 10 µs"}, {{5, 40}, "Жук"}}};
  if (const std::string why = plot::why_no_pdf(); !why.empty()) {
    CHECK_THROWS_AS(to_pdf(scene, "title"), UnsupportedError);
    return skip(why);
  }
  const TemporaryFolder folder;
  folder.write("a.pdf", to_pdf(scene, "title"));
  check_mentions(contents_of(folder / "a.pdf"), {"%PDF-", "/FontFile2", "/MediaBox [ 0 0 241 50 ]"});
  if (os::find_program("pdftotext").empty()) return skip("pdftotext is not installed");
  check_mentions(run_program({"pdftotext", "a.pdf", "-"}, folder.path()).output, {"a(b\\ 10 µs", "Жук"});
}

}  // namespace polykern::test
