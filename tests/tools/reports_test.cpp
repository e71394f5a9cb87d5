#include <polykern/report.hpp>

#include "host/services/report/contest.hpp"
#include "host/services/report/formats.hpp"
#include "host/services/study/findings.hpp"
#include "host/workloads/random.hpp"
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
Samples noisy(double seconds, std::uint64_t seed) {
  Samples samples;
  const double drift = random_real(seed, 99, 0.96, 1.04);
  for (std::uint64_t index = 0; index < 15; ++index) {
    samples.seconds.push_back(seconds * drift * random_real(seed, index, 1, 1.1) *
                              (random_bits(seed, index + 20) % 5 == 0 ? 2 : 1));
  }
  return samples;
}

// A GPU with a fixed cost, against a CPU: they cross between sizes 256 and 384.
Results made_up(const std::string& host, double slowdown = 1, std::uint64_t seed = 1) {
  const std::vector<DeviceRecord> devices{
      {.id = "opencl:0", .name = std::string(kHostileName), .type = "gpu", .peak = {{1e11, 1e12}}},
      {.id = "cuda:0", .name = std::string(kHostileName), .type = "gpu"},
      {.id = "openmp", .name = "cpu", .type = "cpu"}};
  Results document{{.host = host, .devices = devices}};
  for (const int size : {128, 256, 384, 512}) {
    for (const DeviceRecord& device : devices) {
      const double seconds = slowdown * (device.id == "openmp" ? 1e-10 * size * size * size : 3e-3);
      document.results.push_back({.workload = "matmul",
                                  .parameters = {{"size", size}},
                                  .device = device.id,
                                  .device_name = device.name,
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

void save(const TemporaryFolder& folder, const std::string& name, const Results& document) {
  folder.write(name, to_json(document));
}

void check_keeps(const JsonValue& kept, const JsonValue& stored) {
  if (const auto* fields = std::get_if<JsonRecord>(&stored.data)) {
    for (const JsonField& field : *fields) check_keeps(kept[field.key], field.value);
  } else if (const auto* items = std::get_if<JsonList>(&stored.data)) {
    for (std::size_t index = 0; index < items->size(); ++index)
      check_keeps(kept.list().at(index), (*items)[index]);
  } else {
    CHECK(json_text(kept) == json_text(stored));
  }
}

void check_documented(const JsonValue& value, const std::string& page) {
  if (const auto* items = std::get_if<JsonList>(&value.data)) {
    for (const JsonValue& item : *items) check_documented(item, page);
  } else if (const auto* fields = std::get_if<JsonRecord>(&value.data)) {
    for (const JsonField& field : *fields) {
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
    const JsonValue kept = read_json(to_json(load_results(path)), path);
    const JsonValue stored = read_json(contents_of(path), path);
    for (const JsonField& field : stored.record()) {
      check_keeps(kept[field.key], field.value);
    }
  }
}

TEST_CASE("every stored key and column is documented") {
  const std::string page = contents_of(POLYKERN_SOURCE_DIR "/docs/reference/formats.md");
  check_documented(read_json(to_json(load_results(kStoredResults)), "results"), page);
  check_documented(read_json(to_json(machine_of({})), "machine"), page);
  check_documented(read_json(to_json(record_of({})), "device"), page);
  for (const std::string& column : core::split(core::trimmed(services::to_csv({})), ','))
    CHECK_MESSAGE(core::contains(page, '`' + column + '`'), column);
}

TEST_CASE("noise raises no alarm, and a slowdown of 30% does") {
  const auto alarms = [](const Results& before, const Results& after) {
    return std::ranges::count(polykern::diff(before, after, 0.15), Change::Verdict::slower, &Change::verdict);
  };
  for (std::uint64_t pair = 0; pair < 20; ++pair) {
    CHECK(alarms(made_up("a", 1, 100 * pair), made_up("a", 1, 100 * pair + 50)) == 0);
    CHECK(alarms(made_up("a", 1, 100 * pair), made_up("a", 1.3, 100 * pair + 50)) >= 10);
  }
}

TEST_CASE("threads that often share a core raise no alarm, and hide no slowdown") {
  // Each of eight turns is as likely as not to take twice as long, and one of them never does.
  const auto in_turns = [](double slowdown, std::uint64_t seed) {
    Results run = made_up("a");
    run.results.resize(1);
    run.results[0].kernel = {};
    for (std::uint64_t turn = 0; turn < 8; ++turn) {
      const double shared = turn != seed % 8 && random_bits(seed, turn) % 2 == 0 ? 2 : 1;
      for (const double seconds : noisy(1e-3 * slowdown * shared, 10 * seed + turn).seconds)
        run.results[0].kernel.seconds.push_back(seconds);
    }
    return run;
  };
  for (std::uint64_t pair = 1; pair <= 20; ++pair) {
    CHECK(polykern::diff(in_turns(1, pair), in_turns(1, pair + 50))[0].verdict == Change::Verdict::same);
    CHECK(polykern::diff(in_turns(1, pair), in_turns(1.3, pair + 50))[0].verdict == Change::Verdict::slower);
  }
}

TEST_CASE("a run that only repeats the earlier one's common slow times is not slower") {
  const auto verdict = [](const Samples& times) {
    Results before = made_up("a");
    Results after = before;
    before.results[0].kernel = {{1, 1, 1, 1, 1, 2, 2, 2}};
    after.results[0].kernel = times;
    return polykern::diff(before, after)[0].verdict;
  };
  CHECK(verdict({{2, 2, 2.02}}) == Change::Verdict::same);
  CHECK(verdict({{1.3, 2.6, 2.6}}) == Change::Verdict::slower);
  CHECK(verdict({{2.6, 2.6, 2.6}}) == Change::Verdict::slower);
  CHECK(verdict({{2, 4, 4}}) == Change::Verdict::slower);
}

TEST_CASE("one lucky time sets no standard for later runs") {
  Results lucky = made_up("a");
  lucky.results[0].kernel.seconds[0] /= 2;
  CHECK(polykern::diff(lucky, made_up("a"))[0].verdict == Change::Verdict::same);
}

TEST_CASE("a slowdown that the cores' own pace shares is the machine's, not the program's") {
  const auto verdict = [](double slowdown, double pace) {
    Results before = made_up("a");
    Results after = made_up("a", slowdown);
    before.results[2].pace_seconds = 1e-3;
    after.results[2].pace_seconds = 1e-3 * pace;
    const Change change = polykern::diff(before, after, 0.15)[2];
    CHECK(change.machine_was_busier == (pace > 1.1));
    return change.verdict;
  };
  CHECK(verdict(1.9, 1.9) == Change::Verdict::same);
  CHECK(verdict(1.9 * 1.3, 1.9) == Change::Verdict::slower);
  CHECK(verdict(1.3, 1.05) == Change::Verdict::slower);
  CHECK(verdict(1.18, 1) == Change::Verdict::same);  // the threads may have got other cores
}

TEST_CASE("diff fails on a slowdown or a wrong result, and refuses files it cannot read") {
  const TemporaryFolder folder;
  const auto diff = [&](const char* name) { return run_polykern({"diff", "old.json", name}, folder.path()); };
  Results wrong = made_up("a");
  wrong.results[2].status = Status::mismatch;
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
  check_fails(diff("other.json"), 2, {"other.json", "must be string"});
}

TEST_CASE("diff does not call a result the same if it is only too short to judge") {
  const TemporaryFolder folder;
  Results document = made_up("a");
  document.results.resize(1);
  for (const auto& [name, seconds] : {std::pair{"old.json", 6e-6}, {"new.json", 9e-6}}) {
    document.results[0].kernel = {{seconds, seconds, seconds}};
    save(folder, name, document);
  }
  const Outcome outcome = run_polykern({"diff", "old.json", "new.json"}, folder.path());
  CHECK(outcome.status == 0);
  check_mentions(outcome.output, {"+50.0%", "unsure"});
}

TEST_CASE("diff passes a result that was wrong and is now right") {
  const TemporaryFolder folder;
  Results document = made_up("a");
  document.results.resize(1);
  save(folder, "new.json", document);
  document.results[0].status = Status::mismatch;
  save(folder, "old.json", document);
  const Outcome outcome = run_polykern({"diff", "old.json", "new.json", "--json"}, folder.path());
  REQUIRE(outcome.status == 0);
  const JsonValue change = outcome.json()["changes"].list().at(0);
  CHECK(change["verdict"].text() == "fixed");
  CHECK(json_text(change["old_seconds"]) == "null");
}

TEST_CASE("a problem is the same whatever the order of its parameters") {
  std::vector<Results> documents{made_up("a"), made_up("a")};
  const std::size_t problems = services::group_by_case(documents).size();
  std::ranges::reverse(documents[1].results.back().parameters);
  CHECK(services::group_by_case(documents).size() == problems);
  CHECK(polykern::diff(documents[0], documents[1], 0.15).back().verdict == Change::Verdict::same);
}

TEST_CASE("the crossover is the size from which the GPU keeps winning") {
  const std::vector<Results> documents{made_up("a")};
  const services::Family family = services::families_of(documents).front();
  CHECK(services::contest_in(family).from_size == 384);
  CHECK(services::contest_in(family).crosses);
}

TEST_CASE("a crossover is drawn only where curves cross beyond the noise") {
  const auto page_with_cpu_times = [](const Samples& times) {
    Results document = made_up("a");
    for (Result& result : document.results)
      result.total = result.device == "openmp" ? times : Samples{{1, 2, 3}};
    return services::to_html({document}, {});
  };
  CHECK(core::contains(services::to_html({made_up("a")}, {}), "<title>crossover</title>"));
  const std::string always_ahead = page_with_cpu_times({{4, 5, 6}});
  check_mentions(always_ahead, {"from size 128, and is not clearly behind at any size tried"});
  CHECK(!core::contains(always_ahead, "<title>crossover</title>"));
  CHECK(!core::contains(page_with_cpu_times({{2, 3, 4}}), " beats "));
}

TEST_CASE("a finding claims no difference that lies within the noise") {
  const Samples quick{{1, 2, 3}};
  const Samples near{{2, 3, 4}};
  const Samples slow{{7, 8, 9}};
  CHECK(services::describe_ratio(slow, quick, "long") == "4.00x as long");
  CHECK(services::describe_ratio(near, quick, "long") == "about as long");
  CHECK(services::describe_ratio({{1.05}}, {{1}}, "long") == "about as long");
  CHECK(services::describe_overhead(quick, slow) == "75%");
  CHECK(services::describe_overhead(quick, near) == "too little to measure");
  CHECK(services::describe_extremes({{"a", near}, {"b", quick}}) ==
        "none is quicker than another beyond the noise");
  CHECK(services::describe_extremes({{"a", slow}, {"b", quick}}) ==
        "the quickest is b; a takes 4.00x as long");
  CHECK(services::describe_extremes({{"a", slow}, {"b", quick}, {"c", near}}) ==
        R"(the quickest, level within the noise, are "b" and "c"; a takes 4.00x as long)");
}

TEST_CASE("a study's arm that fails keeps its row, with the reason, in every format") {
  const TemporaryFolder folder;
  const Outcome outcome = run_polykern(core::words("study scaling --quick --threads 2 -o study.json"),
                                       folder.path(), {{"OMP_STACKSIZE", "900000000G"}});
  CHECK(outcome.status == 3);
  check_mentions(outcome.output, {"threads=2 work=growing: matmul: openmp cannot start 2 threads"});
  const std::vector<Results> documents{load_results(folder / "study.json")};
  for (const std::string& page : {services::to_markdown(documents), services::to_html(documents, {})})
    check_mentions(page, {"threads=2 work=fixed: failed: matmul: openmp cannot start 2 threads"});
}

TEST_CASE("a run too short for the clock can be saved and read back") {
  const TemporaryFolder folder;
  Results document = made_up("a");
  document.results[0].kernel = {{0, 0, 0}};
  save(folder, "a.json", document);
  CHECK(load_results(folder / "a.json").results[0].rate() == 0);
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
  const Path chromium = os::find_program("chromium");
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
  check_mentions(
      page, {"<h2>Speed</h2>", "<h2>Findings</h2>", "<figcaption>OpenCL against CUDA</figcaption>",
             "<figcaption>Kernel against transfer time</figcaption>", "<h2>Rooflines</h2>", "from size 384",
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
    const Results document = load_results(folder / "study.json");
    CHECK(document.study == name);
    CHECK(document.results.size() >= 4);
    REQUIRE_FALSE(document.findings.empty());
    CHECK(outcome.output.ends_with(document.findings.back() + '\n'));
  }
}

TEST_CASE("a report tells namesakes apart, sets a study's arms side by side, and needs no picture") {
  const TemporaryFolder folder;
  Results other = made_up("vm");
  other.machine = {.host = "vm", .devices = {{.id = "cuda:0", .name = "another"}}};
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
  check_mentions(page, {">OpenCL guided [vm (2)]</text>", ">OpenCL [vm]</text>", "†"});
  CHECK(page.find("vm (3)") == std::string::npos);
  REQUIRE(run_polykern({"report", "b.json", "-o", "b.md"}, folder.path()).status == 0);
  check_mentions(contents_of(folder / "b.md"), {"| \\>odd |", "| kernel |"});

  folder.write(
      "b.json",
      R"({"schema": 1, "results": [], "machine": {"host": "vm", "devices": [{"id": "cuda:0", "peak": {}}]}})");
  check_fails(run_polykern({"report", "a.json", "b.json", "-o", "page.html"}, folder.path()), 2,
              {"b.json", "bytes_per_second"});
}

}  // namespace polykern::test
