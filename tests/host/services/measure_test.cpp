#include "host/services/bench/measure.hpp"

#include <polykern/error.hpp>

#include "tests/support/devices.hpp"

namespace polykern::test {
namespace {

// Writes its one output only under the variant "honest", and fails as the variant's name says.
Case pretender() {
  const Array<int> output({1});
  const auto variant = std::make_shared<std::string>();
  const auto run = [=, flaky_runs = 0](const Team&, const CallOptions& options) mutable {
    *variant = options.variant;
    if (options.variant == "unable") throw UnsupportedError("no f64");
    if (options.variant == "flaky" && ++flaky_runs == 3) throw DeviceError("lost");
    if (options.variant != "idle") output.write()[0] = 42;
    options.report->kernel_seconds = 1e-3;
  };
  return {.outputs = {output},
          .run = run,
          .verify = [=] { return Verdict{output.read()[0] == 42, "exactly"}; },
          .details = [=] { return *variant == "secretive" ? throw DeviceError("lost") : Fields(); }};
}

// Its kernel is slow in the runs on resident data, after each of which details are asked for, and quick once
// those have ended.
Case hastening() {
  const auto details_asked = std::make_shared<int>();
  return {.run =
              [=, runs = 0](const Team&, const CallOptions& options) mutable {
                options.report->kernel_seconds = ++runs <= *details_asked + 2 ? 1000 : 1e-9;
              },
          .verify = [] { return Verdict{true, "on trust"}; },
          .details = [=] { return ++*details_asked, Fields(); }};
}

}  // namespace

TEST_CASE("kernel time does not exceed total time, even if the machine speeds up while it is sampled") {
  for (const Device& device : devices()) {
    const Result result =
        services::measure("haste", hastening(), {{device}}, {.budget_seconds = 0.01}).front();
    CHECK(result.kernel.median() > 0);
    CHECK(result.kernel.median() <= result.total.median());
  }
}

TEST_CASE("only a verified result gets a time, and an earlier answer cannot stand in") {
  std::vector<services::Entrant> entrants;
  for (const char* variant : {"honest", "idle", "unable", "flaky", "secretive"})
    entrants.push_back({guarded_runtime().device("serial"), {.variant = variant}});
  const std::vector<Result> results =
      services::measure("pretence", pretender(), entrants, {.budget_seconds = 0.01});
  CHECK(results[0].status == Status::ok);
  CHECK(results[0].kernel.median() == 1e-3);
  CHECK(results[1].status == Status::mismatch);
  CHECK(results[2].status == Status::unsupported);
  CHECK(results[3].status == Status::failed);
  CHECK(results[4].status == Status::failed);
  for (std::size_t index = 1; index < results.size(); ++index)
    CHECK(to_json(Results{.results = {results[index]}}).find("kernel_seconds") == std::string::npos);
}

TEST_CASE("a peer that is wrong by default is measured with its stricter settings") {
  Case one = pretender();
  one.peer_task = {"answer", DType::i32, {}, {out(one.outputs[0])}};
  const auto answering = [](int answer) {
    return Peer{.name = "guesser",
                .run = [=](const PeerTask&,
                           const PeerPlace& place) { *static_cast<int*>(place.buffers[0]) = answer; },
                .build = std::to_string(answer)};
  };
  std::vector<Peer> peers{answering(41), answering(42), answering(41)};
  peers[0].stricter = std::make_shared<Peer>(answering(42));
  peers[1].stricter = peers[2].stricter = std::make_shared<Peer>(answering(43));
  std::vector<services::Entrant> entrants;
  for (const Peer& peer : peers) entrants.push_back({guarded_runtime().device("serial"), {}, &peer});
  const std::vector<Result> results = services::measure("guess", one, entrants, {.budget_seconds = 0.001});
  for (std::size_t index = 0; index < 2; ++index) {
    CHECK(results[index].ok());
    CHECK(results[index].message.empty());
    CHECK(results[index].report.notes == std::vector<std::string>{"42"});
  }
  CHECK(results[2].status == Status::mismatch);
}

TEST_CASE("the median's interval narrows with more samples, and ignores outliers") {
  Samples samples{{3, 1, 2}};
  CHECK(samples.median() == 2);
  CHECK(samples.interval().high == 3);
  samples.seconds.clear();
  for (int value = 1; value <= 100; ++value) samples.seconds.push_back(value == 100 ? 1e9 : value);
  CHECK(samples.median() == 50.5);
  CHECK(samples.interval().low == 40);
  CHECK(samples.interval().high == 61);
}

}  // namespace polykern::test
