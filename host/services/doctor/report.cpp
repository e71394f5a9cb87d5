// The file that a volunteer sends us; see docs/reference/formats.md.
#include <fmt/core.h>

#include <polykern/doctor.hpp>
#include <polykern/process.hpp>
#include <polykern/workload.hpp>

#include "host/services/doctor/anonymizer.hpp"
#include "host/services/trial/trial.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/system.hpp"

namespace polykern {
namespace services {
namespace {

// Those that change which drivers and devices are seen, or how they compile. Others may hold anything.
constexpr std::array kReportedVariables{"POLYKERN_DEVICE",
                                        "POLYKERN_OPENCL_LIBRARY",
                                        "POLYKERN_CUDA_LIBRARY",
                                        "POLYKERN_TRIAL_SECONDS",
                                        "OCL_ICD_VENDORS",
                                        "OCL_ICD_FILENAMES",
                                        "CUDA_VISIBLE_DEVICES",
                                        "ROCR_VISIBLE_DEVICES",
                                        "GPU_DEVICE_ORDINAL",
                                        "HSA_OVERRIDE_GFX_VERSION",
                                        "AMD_OCL_BUILD_OPTIONS_APPEND",
                                        "RUSTICL_ENABLE",
                                        "RUSTICL_FEATURES",
                                        "OverrideDefaultFP64Settings",
                                        "POCL_DEVICES"};

struct ReportRow {
  Device device;
  std::string routine;
  std::vector<std::string> traits;
  VariantTrial trial;
};

std::vector<Routine> routines_named(const std::vector<std::string>& names) {
  std::vector<Routine> all;
  std::vector<std::string> known;
  for (const Workload& workload : builtin_workloads()) {
    if (std::ranges::count(known, workload.routine.name()) != 0) continue;
    known.push_back(workload.routine.name());
    if (names.empty() || std::ranges::count(names, known.back()) != 0) all.push_back(workload.routine);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("`routines` has no \"{}\"; there is {}", name, core::joined(known)));
  }
  return all;
}

void add_report_rows(std::vector<ReportRow>& rows, const Device& device, const Routine& routine) {
  for (const std::vector<std::string>& traits : reported_jobs(routine.name())) {
    if (!device.info().f64 && std::ranges::count(traits, "f64") != 0) continue;
    for (const Variant& variant : routine.variants(device.info(), traits)) {
      if (variant.name == "cpu" && device.info().type != DeviceType::cpu) continue;
      const Configuration tuned = routine.configurations(device, traits, {.variant = variant.name}).front();
      rows.push_back({device, routine.name(), traits, {tuned, trial_cases(routine.name(), traits), true}});
    }
  }
}

std::vector<ReportRow> report_rows(const std::vector<Routine>& routines, const DoctorOptions& options,
                                   const Diagnosis& diagnosis) {
  const Runtime runtime(options.runtime);
  std::vector<ReportRow> rows;
  for (const auto& [info, works] : diagnosis.devices) {
    if (!works || !info.runs_kernels() || (info.type == DeviceType::cpu && options.devices == "all"))
      continue;
    for (const Routine& routine : routines) add_report_rows(rows, runtime.device(info.id), routine);
  }
  return rows;
}

core::Json try_report_row(const ReportRow& row, const DoctorOptions& options, const Anonymizer& anonymous,
                          Diagnosis& diagnosis) {
  const double seconds = trial_seconds() == 0 ? kUsualTrialSeconds : trial_seconds();
  const TrialOutcome outcome = try_in_worker(row.device, row.trial, seconds, options.stop);
  const Configuration& configuration = row.trial.configuration;
  if (outcome.kind != TrialOutcome::Kind::right && outcome.kind != TrialOutcome::Kind::unsupported) {
    diagnosis.problems.push_back(
        {fmt::format("the variant {} of {} ({}) fails on {}: {}", configuration.variant, row.routine,
                     core::joined(row.traits), row.device.info().id,
                     outcome.detail.substr(0, outcome.detail.find('\n'))),
         "send us the report"});
  }
  return {{"device", row.device.info().id},
          {"routine", row.routine},
          {"traits", row.traits},
          {"variant", configuration.variant},
          {"parameters", configuration.parameters},
          {"cases", row.trial.cases},
          {"verdict", name_of(outcome.kind)},
          {"detail", anonymous(outcome.detail)},
          {"build_seconds", outcome.build_seconds},
          {"kernel_seconds", outcome.kernel_seconds},
          {"log", anonymous(outcome.log)}};
}

void anonymize(core::Json& json, const Anonymizer& anonymous) {
  if (json.is_string()) json = anonymous(json.get<std::string>());
  if (!json.is_structured()) return;
  // These name hardware, which a user called amd or a host called gpu must not spoil.
  constexpr std::array<std::string_view, 8> kHardware{"processor", "id",      "name",         "vendor",
                                                      "type",      "backend", "architecture", "extensions"};
  for (const auto& part : json.items()) {
    if (std::ranges::count(kHardware, part.key()) == 0) anonymize(part.value(), anonymous);
  }
}

core::Json findings_of(const Diagnosis& diagnosis) {
  const Machine machine = machine_of({});
  core::Json findings{{"system", machine.system},
                      {"processor", machine.processor},
                      {"memory_bytes", machine.memory_bytes},
                      {"variables", core::Json::object()},
                      {"devices", core::Json::array()},
                      {"problems", core::Json::array()},
                      {"remarks", diagnosis.remarks}};
  for (const char* name : kReportedVariables) {
    if (const std::string value = os::environment(name); !value.empty()) findings["variables"][name] = value;
  }
  for (const auto& [info, works] : diagnosis.devices) {
    core::Json& facts = findings["devices"].emplace_back(core::Json::parse(to_json(info)));
    facts.erase("uuid");
    facts["works"] = works;
  }
  for (const auto& [what, fix] : diagnosis.problems)
    findings["problems"].push_back({{"what", what}, {"fix", fix}});
  return findings;
}

}  // namespace
}  // namespace services

Diagnosis write_doctor_report(const std::filesystem::path& file, const DoctorReportOptions& options) {
  const std::vector<Routine> routines = services::routines_named(options.routines);
  os::AtomicFile output(file);
  Diagnosis diagnosis = doctor(options.doctor);

  const services::Anonymizer anonymous;
  const std::vector<services::ReportRow> rows = services::report_rows(routines, options.doctor, diagnosis);
  core::Json variants = core::Json::array();
  for (const services::ReportRow& row : rows) {
    if (options.on_progress) {
      options.on_progress(
          fmt::format("{} {} on {}", row.routine, row.trial.configuration.variant, row.device.info().id),
          static_cast<double>(variants.size()) / static_cast<double>(rows.size()));
    }
    variants.push_back(services::try_report_row(row, options.doctor, anonymous, diagnosis));
  }

  core::Json findings = services::findings_of(diagnosis);
  services::anonymize(findings, anonymous);
  core::Json report{{"schema", 1}, {"version", version()}};
  report.update(findings);
  report["variants"] = variants;
  output.write(core::json_text(report) + '\n');
  output.commit();
  return diagnosis;
}

}  // namespace polykern
