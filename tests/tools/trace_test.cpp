#include <cmath>
#include <set>

#include "tests/tools/client.hpp"

namespace polykern::test {
namespace {

// The rules of the Trace Event Format for metadata and complete events. Perfetto also drops a span that
// overlaps another of its thread without nesting, and takes a thread's id to be unique among processes.
void check_trace(const std::filesystem::path& file) {
  constexpr double kRounding = 1e-3;  // Perfetto counts nanoseconds
  const JsonValue trace = json_in(file);
  CHECK(trace["displayTimeUnit"].text() == "ms");
  std::set<double> named_processes;
  std::map<double, double> process_of_thread;
  std::map<double, std::multimap<double, double>> spans_of_thread;
  for (const JsonValue& event : trace["traceEvents"].list()) {
    CAPTURE(json_text(event));
    const double process = event["pid"].number();
    const double thread = event["tid"].number();
    for (const double id : {process, thread}) CHECK((id >= 0 && id <= INT32_MAX && id == std::floor(id)));
    const std::string name = event["name"].text();
    if (event["ph"].text() == "M") {
      CHECK(!event["args"]["name"].text().empty());
      CHECK((name == "process_name"
                 ? named_processes.insert(process).second
                 : name == "thread_name" && process_of_thread.emplace(thread, process).second));
      continue;
    }
    CHECK(event["ph"].text() == "X");
    CHECK((!name.empty() && !event["cat"].text().empty() && event["ts"].number() >= 0 &&
           event["dur"].number() >= 0));
    CHECK((named_processes.contains(process) && process_of_thread[thread] == process));
    spans_of_thread[thread].emplace(event["ts"].number(), event["dur"].number());
  }
  CHECK(!spans_of_thread.empty());
  for (const auto& [thread, spans] : spans_of_thread) {
    CHECK(std::ranges::adjacent_find(spans, [&](const auto& first, const auto& second) {
            return first.first + first.second > second.first + kRounding;
          }) == spans.end());
  }
}

}  // namespace

TEST_CASE("a trace follows the Trace Event Format") {
  const Desk desk;
  const std::string device = first_opencl_device();
  for (const std::string& line :
       {"bench add --size 300000 --memory-limit 2M --seconds 0.001 -d " + device,
        "fractal --size 256 -o f.png -d openmp+" + device, "run" + kScale + "--arg 2 -d " + device}) {
    CAPTURE(line);
    REQUIRE(desk(line + " --trace t.json").status == 0);
    check_trace(desk.folder / "t.json");
  }
  REQUIRE(with_client(desk, "profile --trace t.json", "wasteful").status == 0);
  check_trace(desk.folder / "t.json");
}

}  // namespace polykern::test
