#include "host/bench/random.hpp"
#include "host/report/curves.hpp"
#include "host/report/findings.hpp"
#include "host/report/formats.hpp"
#include "host/report/regression.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

constexpr std::string_view kHostileName = "=HYPERLINK(\"x\"),<img src=x id=injected>|*";

// Times near `seconds`, with a few percent of jitter and now and then a large disturbance.
bench::Samples noisy(double seconds, std::uint64_t seed) {
  bench::Samples samples;
  const double drift = bench::random_real(seed, 99, 0.96, 1.04);
  for (std::uint64_t index = 0; index < 15; ++index) {
    samples.seconds.push_back(seconds * drift * bench::random_real(seed, index, 1, 1.1) *
                              (bench::random_bits(seed, index + 20) % 5 == 0 ? 2 : 1));
  }
  return samples;
}

// A GPU with a fixed cost, against a CPU: they cross between sizes 256 and 384.
report::Document made_up(const std::string& host, double slowdown = 1, std::uint64_t seed = 1) {
  const io::Record peak{{"bytes_per_second", 1e11}, {"f32_per_second", 1e12}};
  const io::List devices{
      io::Record{{"id", "opencl:0"}, {"name", kHostileName}, {"type", "gpu"}, {"peak", peak}},
      io::Record{{"id", "cuda:0"}, {"name", kHostileName}, {"type", "gpu"}},
      io::Record{{"id", "openmp"}, {"name", "cpu"}, {"type", "cpu"}}};
  report::Document document{io::Record{{"host", host}, {"devices", devices}}};
  for (const int size : {128, 256, 384, 512}) {
    for (const io::Value& device : devices) {
      const double seconds = slowdown * (device["id"].text() == "openmp" ? 1e-10 * size * size * size : 3e-3);
      document.results.push_back({.workload = "matmul",
                                  .parameters = {{"size", size}},
                                  .device = device["id"].text(),
                                  .device_name = device["name"].text(),
                                  .report = {.variant = "gpu"},
                                  .work = {.bytes = 12.0 * size * size,
                                           .operations = 2.0 * size * size * size,
                                           .amount = 1e9,
                                           .unit = "FLOP"},
                                  .kernel = noisy(seconds, ++seed),
                                  .total = noisy(seconds * 1.2, seed)});
    }
  }
  document.results.push_back(document.results.back());
  document.results.back().workload = "fractal";
  document.results.back().parameters = {{"name", "julia"}, {"iterations", 50}};
  return document;
}

void save(const TemporaryFolder& folder, const std::string& name, const report::Document& document) {
  folder.write(name, io::to_json(to_record(document)));
}

void check_keeps(const io::Value& kept, const io::Value& stored) {
  if (const auto* fields = std::get_if<io::Record>(&stored.data)) {
    for (const io::Field& field : *fields) check_keeps(kept[field.key], field.value);
  } else if (const auto* items = std::get_if<io::List>(&stored.data)) {
    for (std::size_t index = 0; index < items->size(); ++index)
      check_keeps(kept.list().at(index), (*items)[index]);
  } else {
    CHECK(io::to_text(kept) == io::to_text(stored));
  }
}

void check_documented(const io::Value& value, const std::string& page) {
  if (const auto* items = std::get_if<io::List>(&value.data)) {
    for (const io::Value& item : *items) check_documented(item, page);
  } else if (const auto* fields = std::get_if<io::Record>(&value.data)) {
    for (const io::Field& field : *fields) {
      CHECK_MESSAGE(core::contains(page, '`' + field.key + '`'), field.key);
      if (!field.key.ends_with("parameters") && field.key != "details") check_documented(field.value, page);
    }
  }
}

// Users have such files, so it is never edited: a new schema gets a new one.
constexpr const char* kStoredResults = POLYKERN_SOURCE_DIR "/tests/release/frozen/every-key.json";

}  // namespace

TEST_CASE("a stored results file of schema 1 opens whole") {
  for (const std::string name : {"every-key", "bench", "study", "compare", "mismatch"}) {
    const std::string path = POLYKERN_SOURCE_DIR "/tests/release/frozen/" + name + ".json";
    CAPTURE(path);
    const io::Value kept = to_record(report::read_document(path));
    const io::Value stored = io::from_json(contents_of(path), path);
    for (const io::Field& field : stored.record()) {
      const bool is_of_the_command =
          field.key == "schema" || field.key == "notes" || field.key == "reference";
      if (!is_of_the_command) check_keeps(kept[field.key], field.value);
    }
  }
}

TEST_CASE("every stored key and column is documented") {
  const std::string page = contents_of(POLYKERN_SOURCE_DIR "/docs/formats.md");
  check_documented(to_record(report::read_document(kStoredResults)), page);
  check_documented(bench::describe_machine({}), page);
  check_documented(bench::describe_device({}), page);
  for (const std::string& column : core::split(core::trimmed(report::to_csv({})), ','))
    CHECK_MESSAGE(core::contains(page, '`' + column + '`'), column);
}

TEST_CASE("noise raises no alarm, and a slowdown of 30% does") {
  const auto alarms = [](const report::Document& before, const report::Document& after) {
    return std::ranges::count(report::changes_between(before, after, 0.15), report::Change::Kind::slower,
                              &report::Change::kind);
  };
  for (std::uint64_t pair = 0; pair < 20; ++pair) {
    CHECK(alarms(made_up("a", 1, 100 * pair), made_up("a", 1, 100 * pair + 50)) == 0);
    CHECK(alarms(made_up("a", 1, 100 * pair), made_up("a", 1.3, 100 * pair + 50)) >= 10);
  }
}

TEST_CASE("a slowdown that the cores' own pace shares is the machine's, not the program's") {
  const auto verdict = [](double slowdown, double pace) {
    report::Document before = made_up("a");
    report::Document after = made_up("a", slowdown);
    before.results[2].pace_seconds = 1e-3;
    after.results[2].pace_seconds = 1e-3 * pace;
    return report::changes_between(before, after, 0.15)[2].kind;
  };
  CHECK(verdict(1.9, 1.9) == report::Change::Kind::same);
  CHECK(verdict(1.9 * 1.3, 1.9) == report::Change::Kind::slower);
  CHECK(verdict(1.3, 1.05) == report::Change::Kind::slower);
}

TEST_CASE("diff fails on a slowdown or a wrong result, and refuses files it cannot read") {
  const TemporaryFolder folder;
  const auto diff = [&](const char* name) { return run_polykern({"diff", "old.json", name}, folder.path()); };
  report::Document wrong = made_up("a");
  wrong.results[2].status = bench::Status::mismatch;
  save(folder, "old.json", made_up("a"));
  save(folder, "slow.json", made_up("a", 1.3));
  save(folder, "fast.json", made_up("a", 0.5));
  save(folder, "wrong.json", wrong);
  folder.write("cut.json", contents_of(folder / "old.json").substr(0, 500));
  folder.write("future.json", R"({"schema": 2})");
  folder.write("other.json",
               R"({"schema": 1, "machine": {"host": "a", "devices": []}, "results": [{"workload": 7}]})");
  CHECK(diff("old.json").status == 0);
  CHECK(diff("fast.json").status == 0);
  CHECK(diff("slow.json").status == 1);
  CHECK(diff("wrong.json").status == 1);
  check_fails(diff("cut.json"), 2, {"cut.json", "not valid JSON"});
  check_fails(diff("future.json"), 2, {"future.json", "schema 2", "upgrade"});
  check_fails(diff("other.json"), 2, {"other.json", "expected text"});
}

TEST_CASE("diff passes a result that was wrong and is now right") {
  const TemporaryFolder folder;
  report::Document document = made_up("a");
  document.results.resize(1);
  save(folder, "new.json", document);
  document.results[0].status = bench::Status::mismatch;
  save(folder, "old.json", document);
  const Outcome outcome = run_polykern({"diff", "old.json", "new.json", "--json"}, folder.path());
  REQUIRE(outcome.status == 0);
  const io::Value change = outcome.json()["changes"].list().at(0);
  CHECK(change["verdict"].text() == "fixed");
  CHECK(io::to_text(change["old_seconds"]) == "null");
}

TEST_CASE("a problem is the same whatever the order of its parameters") {
  std::vector<report::Document> documents{made_up("a"), made_up("a")};
  const std::size_t problems = report::group_by_problem(documents).size();
  std::ranges::reverse(documents[1].results.back().parameters);
  CHECK(report::group_by_problem(documents).size() == problems);
  CHECK(report::changes_between(documents[0], documents[1], 0.15).back().kind == report::Change::Kind::same);
}

TEST_CASE("the crossover is the size from which the GPU keeps winning") {
  const std::vector<report::Document> documents{made_up("a")};
  const std::vector<report::Curve> curves =
      report::curves_of(report::group_by_problem(documents, "size").front());
  CHECK(report::contest_in(curves).from_size == 384);
  CHECK(report::contest_in(curves).crosses);
}

TEST_CASE("a crossover is drawn only where curves cross beyond the noise") {
  const auto page_with_cpu_times = [](const bench::Samples& times) {
    report::Document document = made_up("a");
    for (bench::Result& result : document.results)
      result.total = result.device == "openmp" ? times : bench::Samples{{1, 2, 3}};
    return report::to_html({document}, {});
  };
  CHECK(core::contains(report::to_html({made_up("a")}, {}), "class=mark"));
  const std::string always_ahead = page_with_cpu_times({{4, 5, 6}});
  check_mentions(always_ahead, {"from size 128, and is not clearly behind at any size tried"});
  CHECK(!core::contains(always_ahead, "class=mark"));
  CHECK(!core::contains(page_with_cpu_times({{2, 3, 4}}), " beats "));
}

TEST_CASE("a finding claims no difference that lies within the noise") {
  const bench::Samples quick{{1, 2, 3}};
  const bench::Samples near{{2, 3, 4}};
  const bench::Samples slow{{7, 8, 9}};
  CHECK(report::describe_ratio(slow, quick, "long") == "4.00x as long");
  CHECK(report::describe_ratio(near, quick, "long") == "about as long");
  CHECK(report::describe_ratio({{1.05}}, {{1}}, "long") == "about as long");
  CHECK(report::describe_overhead(quick, slow) == "75%");
  CHECK(report::describe_overhead(quick, near) == "too little to measure");
  CHECK(report::describe_extremes({{"a", near}, {"b", quick}}) ==
        "none is quicker than another beyond the noise");
  CHECK(report::describe_extremes({{"a", slow}, {"b", quick}}) == "the quickest is b; a takes 4.00x as long");
  CHECK(report::describe_extremes({{"a", slow}, {"b", quick}, {"c", near}}) ==
        R"(the quickest, level within the noise, are "b" and "c"; a takes 4.00x as long)");
}

TEST_CASE("a study's arm that fails keeps its row, with the reason, in every format") {
  const TemporaryFolder folder;
  const Outcome outcome = run_polykern(core::words("study scaling --quick --threads 2 -o study.json"),
                                       folder.path(), {{"OMP_STACKSIZE", "900000000G"}});
  CHECK(outcome.status == 3);
  check_mentions(outcome.output, {"threads=2 work=growing: openmp cannot start 2 threads"});
  const std::vector<report::Document> documents{report::read_document(folder / "study.json")};
  for (const std::string& page : {report::to_markdown(documents), report::to_html(documents, {})})
    check_mentions(page, {"threads=2 work=fixed: failed: openmp cannot start 2 threads"});
}

TEST_CASE("a run too short for the clock can be saved and read back") {
  const TemporaryFolder folder;
  report::Document document = made_up("a");
  document.results[0].kernel = {{0, 0, 0}};
  save(folder, "a.json", document);
  CHECK(report::read_document(folder / "a.json").results[0].rate() == 0);
}

TEST_CASE("names stay text in CSV and Markdown") {
  const TemporaryFolder folder;
  save(folder, "a.json", made_up("@home"));
  REQUIRE(run_polykern({"report", "a.json", "-o", "a.csv"}, folder.path()).status == 0);
  check_mentions(contents_of(folder / "a.csv"),
                 {"\n\"'@home\",\"matmul\",\"size=128\",\"opencl:0\",\"'=HYPERLINK(\"\"x\"\"),<img"});
  REQUIRE(run_polykern({"report", "a.json", "-o", "a.md"}, folder.path()).status == 0);
  check_mentions(contents_of(folder / "a.md"), {"\\<img src=x id=injected\\>\\|\\*"});
}

TEST_CASE("a browser shows every part of the page, with names as text") {
  const TemporaryFolder folder;
  save(folder, "a.json", made_up("<b id=injected>one"));
  save(folder, "b.json", made_up("two", 2));
  REQUIRE(run_polykern({"report", "a.json", "b.json", "-o", "page.html"}, folder.path()).status == 0);
  CHECK(contents_of(folder / "page.html").find("://") == std::string::npos);
  const std::filesystem::path chromium = os::find_program("chromium");
  if (chromium.empty()) return skip("chromium is not installed");
  std::vector<std::string> words{chromium,
                                 "--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--user-data-dir=" + (folder / "profile").string(),
                                 "--dump-dom",
                                 "page.html"};
  if (run_program({"id", "-u"}, ".").output == "0\n") words.emplace_back("--no-sandbox");
  const std::string page = run_program(words, folder.path()).output;
  check_mentions(page, {"<h2>Speed</h2>", "<h2>OpenCL against CUDA</h2>",
                        "<h2>Kernel against transfer time</h2>", "<h2>Rooflines</h2>", "from size 384",
                        "across machines", "<img alt=\"julia\"", "&lt;img src=x id=injected&gt;"});
  CHECK(page.find("id=\"injected\"") == std::string::npos);
}

TEST_CASE("bench says which flags it ignored, and its help gives each meaning of a shared flag") {
  check_fails(run_polykern({"bench", "add", "-d", "openmp", "--size", "1000", "--seconds", "0.001",
                            "--generations", "5"}),
              0, {"--generations was ignored"});
  check_mentions(run_polykern({"bench", "--help"}).output, {"reversed", "falling"});
}

TEST_CASE("each study ends in findings, and what it saves can be read back") {
  const TemporaryFolder folder;
  for (const char* name :
       {"fractals", "backends", "schedules", "work-groups", "transfers", "scaling", "crossover"}) {
    const Outcome outcome =
        run_polykern({"study", name, "--quick", "--threads", "2", "-o", "study.json"}, folder.path());
    REQUIRE_MESSAGE(outcome.status == 0, name, ": ", outcome.errors);
    const report::Document document = report::read_document(folder / "study.json");
    CHECK(document.study == name);
    CHECK(document.results.size() >= 4);
    REQUIRE_FALSE(document.findings.empty());
    CHECK(outcome.output.ends_with(document.findings.back() + '\n'));
  }
}

TEST_CASE("a report tells namesakes apart, sets a study's arms side by side, and needs no picture") {
  const TemporaryFolder folder;
  report::Document other = made_up("vm");
  other.machine =
      io::Record{{"host", "vm"}, {"devices", io::List{io::Record{{"id", "cuda:0"}, {"name", "another"}}}}};
  other.study = "schedules";
  other.varies = {"schedule"};
  other.results[0].parameters.push_back({"schedule", "guided"});
  other.results[1].device = ">odd";
  other.results.back().parameters = {{"name", "not-yet-invented"}, {"iterations", 50}};
  save(folder, "a.json", made_up("vm"));
  save(folder, "b.json", other);
  REQUIRE(run_polykern({"report", "a.json", "b.json", "a.json", "-o", "page.html"}, folder.path()).status ==
          0);
  const std::string page = contents_of(folder / "page.html");
  check_mentions(page,
                 {"<span>vm (2): opencl:0 gpu schedule=guided</span>", "<span>vm: opencl:0 gpu</span>", "†"});
  CHECK(page.find("vm (3)") == std::string::npos);
  REQUIRE(run_polykern({"report", "b.json", "-o", "b.md"}, folder.path()).status == 0);
  check_mentions(contents_of(folder / "b.md"), {"| \\>odd |", "| kernel |"});

  other.machine =
      io::Record{{"host", "vm"}, {"devices", io::List{io::Record{{"id", "cuda:0"}, {"peak", io::Record()}}}}};
  save(folder, "b.json", other);
  check_fails(run_polykern({"report", "a.json", "b.json", "-o", "page.html"}, folder.path()), 2,
              {"b.json", "bytes_per_second"});
}

}  // namespace polykern::test
