#include "host/bench/measure.hpp"

#include <polykern/error.hpp>

#include "tests/support/devices.hpp"

namespace polykern::test {
namespace {

// Writes its one output only under the variant "honest", and fails as the variant's name says.
class Pretender final : public bench::Problem {
 public:
  Pretender() { outputs = {Array<int>({1})}; }

  void run(const Team&, const CallOptions& options) override {
    variant_ = options.variant;
    if (options.variant == "unable") throw UnsupportedError("no f64");
    if (options.variant == "flaky" && ++flaky_runs_ == 3) throw DeviceError("lost");
    if (options.variant != "idle") outputs[0].as<int>().write()[0] = 42;
    options.report->kernel_seconds = 1e-3;
  }
  bench::Verdict verify() override { return {outputs[0].as<int>().read()[0] == 42, "exactly"}; }

  io::Record details() const override {
    if (variant_ == "secretive") throw DeviceError("lost");
    return {};
  }

 private:
  std::string variant_;
  int flaky_runs_ = 0;
};

// Its kernel is slow in the runs on resident data, after each of which details are asked for, and quick once
// those have ended.
class Hastening final : public bench::Problem {
 public:
  void run(const Team&, const CallOptions& options) override {
    options.report->kernel_seconds = ++runs_ <= details_asked_ + 2 ? 1000 : 1e-9;
  }
  bench::Verdict verify() override { return {true, "on trust"}; }
  io::Record details() const override {
    ++details_asked_;
    return {};
  }

 private:
  int runs_ = 0;
  mutable int details_asked_ = 0;
};

}  // namespace

TEST_CASE("kernel time does not exceed total time, even if the machine speeds up while it is sampled") {
  for (const Device& device : devices()) {
    Hastening problem;
    const bench::Result result =
        bench::measure({.name = "haste"}, problem, {{device}}, {.budget_seconds = 0.01}).front();
    CHECK(result.kernel.median() > 0);
    CHECK(result.kernel.median() <= result.total.median());
  }
}

TEST_CASE("only a verified result gets a time, and an earlier answer cannot stand in") {
  Pretender problem;
  std::vector<bench::Entrant> entrants;
  for (const char* variant : {"honest", "idle", "unable", "flaky", "secretive"})
    entrants.push_back({guarded_runtime().device("serial"), {.variant = variant}});
  const std::vector<bench::Result> results =
      bench::measure({.name = "pretence"}, problem, entrants, {.budget_seconds = 0.01});
  CHECK(results[0].status == bench::Status::ok);
  CHECK(results[0].kernel.median() == 1e-3);
  CHECK(results[1].status == bench::Status::mismatch);
  CHECK(results[2].status == bench::Status::unsupported);
  CHECK(results[3].status == bench::Status::failed);
  CHECK(results[4].status == bench::Status::failed);
  for (std::size_t index = 1; index < results.size(); ++index)
    CHECK(io::Value(to_record(results[index])).find("kernel_seconds") == nullptr);
}

TEST_CASE("the median's interval narrows with more samples, and ignores outliers") {
  bench::Samples samples{{3, 1, 2}};
  CHECK(samples.median() == 2);
  CHECK(samples.interval().high == 3);
  samples.seconds.clear();
  for (int value = 1; value <= 100; ++value) samples.seconds.push_back(value == 100 ? 1e9 : value);
  CHECK(samples.median() == 50.5);
  CHECK(samples.interval().low == 40);
  CHECK(samples.interval().high == 61);
}

}  // namespace polykern::test
