#include "host/workloads/sht/workload.hpp"

#include <polykern/runtime.hpp>

#include "host/workloads/sht/backends.hpp"
#include "host/workloads/sht/request.hpp"
#include "runtime/core/clock.hpp"

namespace polykern::workloads::sht {
namespace {

// Synthesis and then analysis, with a plan for each team.
class RoundTrip : public Case {
 public:
  explicit RoundTrip(const Settings& settings)
      : sizes_(completed(with_grid({.truncation = settings.count("size", 0),
                                    .levels = settings.count("levels", 28, 1),
                                    .precision = settings.precision().value_or(DType::f64)},
                                   settings))) {
    inputs = {random_coefficients(sizes_)};
    outputs = {AnyArray(sizes_.precision, shape_of(Form::grid, sizes_)),
               AnyArray(inputs[0].dtype(), inputs[0].shape())};
    parameters = {
        {"size", sizes_.truncation}, {"levels", sizes_.levels}, {"precision", name_of(sizes_.precision)}};
    if (settings.has("grid")) parameters.push_back({"grid", settings.text("grid")});
    traits = {std::string(name_of(sizes_.precision))};
    const double operations = 2 * (legendre_operations(sizes_) + fourier_operations(sizes_));
    work = {.bytes = 2 * static_cast<double>(inputs[0].size_bytes() + outputs[0].size_bytes()),
            .operations = operations,
            .arithmetic = sizes_.precision,
            .amount = operations,
            .unit = "FLOP",
            .serial_seconds = operations * 4e-10};
    peer_task = {"sht",
                 sizes_.precision,
                 {{"truncation", sizes_.truncation},
                  {"nlat", sizes_.nlat},
                  {"nlon", sizes_.nlon},
                  {"levels", sizes_.levels}},
                 {in(inputs[0]), out(outputs[0]), out(outputs[1])}};
  }

  void run_once(const Team& team, const CallOptions& call) {
    const double start = core::now();
    const auto [entry, is_new] = entries_.try_emplace(team.id(), team, sizes_);
    last_ = &entry->second;
    last_call_ = {call.variant, call.parameters, call.stop};
    last_->plan.synthesis_into(outputs[0], inputs[0], call);
    Report total = call.report == nullptr ? Report() : *call.report;
    last_->plan.analysis_into(outputs[1], outputs[0], call);
    if (is_new) last_->first_seconds = core::now() - start;
    if (call.report == nullptr) return;
    accumulate(total, *call.report);
    *call.report = std::move(total);
  }

  Verdict verify_last() const {
    const ShtPlan plan = last_ != nullptr ? last_->plan : ShtPlan(Runtime().device("serial"), sizes_);
    Verdict verdict = workloads::sht::verify(plan, Direction::synthesis, outputs[0], inputs[0]);
    if (verdict.right) verdict = verify_return(sizes_, outputs[1], inputs[0]);
    verdict.method = "sampled rings, and the round trip";
    return verdict;
  }

  // Timing the stages inside the round trip would put waits between them, so they run apart, once for each
  // configuration.
  Fields stage_times() const {
    if (last_ == nullptr) return {};
    Fields& record = last_->details[{last_call_.variant, last_call_.parameters}];
    if (!record.empty()) return record;
    const AnyArray waves(inputs[0].dtype(), last_->plan.wave_shape());
    const double legendre_synthesis = seconds_of(&ShtPlan::legendre_synthesis_into, waves, inputs[0]);
    const double fourier_synthesis = seconds_of(&ShtPlan::fourier_synthesis_into, outputs[0], waves);
    const double fourier_analysis = seconds_of(&ShtPlan::fourier_analysis_into, waves, outputs[0]);
    const double legendre_analysis = seconds_of(&ShtPlan::legendre_analysis_into, outputs[1], waves);
    return record = {{"legendre_seconds", legendre_synthesis + legendre_analysis},
                     {"fourier_seconds", fourier_synthesis + fourier_analysis},
                     {"plan_and_first_trip_seconds", last_->first_seconds}};
  }

 private:
  struct Entry {
    Entry(const Team& team, const ShtOptions& sizes) : plan(team, sizes) {}

    ShtPlan plan;
    double first_seconds = 0;
    std::map<std::pair<std::string, Parameters>, Fields> details;
  };

  double seconds_of(decltype(&ShtPlan::synthesis_into) stage, const AnyArray& to,
                    const AnyArray& from) const {
    constexpr std::size_t kMostSamples = 7;
    constexpr double kEnoughSeconds = 0.1;
    Report report;
    CallOptions call = last_call_;
    call.report = &report;
    std::vector<double> samples;
    for (double spent = 0; samples.size() < kMostSamples && spent < kEnoughSeconds; spent += samples.back()) {
      (last_->plan.*stage)(to, from, call);
      samples.push_back(report.kernel_seconds);
    }
    std::ranges::sort(samples);
    return samples[(samples.size() - 1) / 2];
  }

  ShtOptions sizes_;
  std::map<std::string, Entry> entries_;  // by team
  Entry* last_ = nullptr;
  CallOptions last_call_;
};

Case make_case(const Settings& settings) {
  const auto trip = std::make_shared<RoundTrip>(settings);
  Case one = *trip;
  one.run = std::bind_front(&RoundTrip::run_once, trip);
  one.verify = std::bind_front(&RoundTrip::verify_last, trip);
  one.details = std::bind_front(&RoundTrip::stage_times, trip);
  return one;
}

}  // namespace

AnyArray random_coefficients(const ShtOptions& options) {
  const std::size_t count = coefficient_count(options.truncation);
  const auto array = random_array<std::complex<double>>({options.levels, count}, 1);
  {
    const auto values = array.write();
    for (std::size_t level = 0; level < options.levels; ++level) {
      for (std::size_t n = 0; n <= options.truncation; ++n) values[level * count + n].imag(0);
    }
  }
  return array.converted(type_of(Form::coefficients, options.precision));
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(),
                                      {"levels", "", "fields transformed together (default 28)"},
                                      {"grid", "", "NLATxNLON (default: the quadratic grid)"}};
  all.push_back({"sht", routine(), settings, "190", "511", make_case, on_files(), draw_case});
}

}  // namespace polykern::workloads::sht
