// Results cross to Python as the library's JSON, or as plain tuples.
#include <polykern/bench.hpp>
#include <polykern/doctor.hpp>
#include <polykern/report.hpp>
#include <polykern/text.hpp>
#include <polykern/tune.hpp>

#include "operands.hpp"

namespace polykern::python {
namespace {

using Texts = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// Runs `service(monitor)` without the GIL, and returns its result and its notices.
template <class Service>
nb::tuple monitored(const std::stop_source& stop, const Service& service) {
  Texts notices;
  const Monitor monitor{.stop = stop.get_token(),
                        .on_notice = [&](std::string_view text) { notices.emplace_back(text); }};
  const auto result = without_gil([&] { return service(monitor); });
  nb::list texts;
  for (const std::string& notice : notices) texts.append(text_of(notice));
  return nb::make_tuple(result, texts);
}

Settings settings_of(const Pairs& given) {
  Settings settings;
  for (const auto& [name, value] : given) settings.set(name, {value});
  return settings;
}

std::vector<Workload> workloads_named(const Texts& names) {
  std::vector<Workload> workloads;
  for (const std::string& name : names) workloads.push_back(builtin_workload(name));
  return names.empty() ? builtin_workloads() : workloads;
}

Texts json_of(const std::vector<Tuning>& tunings) {
  Texts each;
  for (const Tuning& tuning : tunings) each.push_back(to_json(tuning));
  return each;
}

// A device's failure must reach the library as its own exception, which it puts in that device's trial.
std::vector<AnyArray> outputs_of(const nb::callable& work, std::size_t index, const Device& device) {
  const nb::gil_scoped_acquire locked;
  try {
    Operands operands;
    std::vector<AnyArray> outputs;
    const nb::object returned = call_python(work, nb::make_tuple(index));
    const std::vector<Expression> results = operands.read_each(returned);
    with_shared_memory(results, [&] {
      for (const Expression& result : results) outputs.push_back(dense_for(device, result));
    });
    return outputs;
  } catch (const nb::python_error& error) {
    if (!error.matches(package.errors.attr("Error")) || error.matches(package.errors.attr("InputError")))
      throw;
    throw Error(nb::str(error.value()).c_str());
  }
}

nb::list compare_work(const std::vector<Device>& devices, const nb::callable& work, nb::handle expected,
                      std::optional<double> relative, std::optional<double> absolute, double seconds) {
  CompareOptions options{.tolerance = {relative, absolute}, .seconds = seconds};
  const std::vector<Expression> right = Operands().read_each(expected);
  const std::vector<Trial> trials = without_gil([&] {
    for (const Expression& one : right) options.expected.push_back(dense_array_of(one).value());
    return compare(
        devices,
        [&](const Device& device) {
          return outputs_of(work, std::ranges::find(devices, device) - devices.begin(), device);
        },
        options);
  });
  nb::list rows;
  for (const Trial& trial : trials) {
    std::size_t differing = 0;
    for (const Difference& difference : trial.differences) differing += difference.count;
    rows.append(nb::make_tuple(trial.device.info().id, trial.agrees, differing, text_of(trial.error),
                               trial.build_seconds, trial.kernel_seconds, trial.total_seconds));
  }
  return rows;
}

nb::tuple diagnose(const std::stop_source& stop, const std::string& devices, double timeout,
                   const std::optional<std::filesystem::path>& report) {
  const DoctorOptions options{.devices = devices, .timeout = timeout, .stop = stop.get_token()};
  const Diagnosis diagnosis =
      without_gil([&] { return report ? write_doctor_report(*report, {options}) : doctor(options); });
  nb::list tried, problems, remarks;
  for (const auto& [info, works] : diagnosis.devices)
    tried.append(nb::make_tuple(info.id, text_of(info.name), works));
  for (const auto& [what, fix] : diagnosis.problems)
    problems.append(nb::make_tuple(text_of(what), text_of(fix)));
  for (const std::string& remark : diagnosis.remarks) remarks.append(text_of(remark));
  return nb::make_tuple(tried, problems, remarks);
}

using Paths = std::vector<std::filesystem::path>;

std::vector<Results> load_runs(const Paths& files) {
  std::vector<Results> runs;
  for (const std::filesystem::path& file : files) runs.push_back(load_results(file));
  return runs;
}

void bind_results(nb::module_& core) {
  core.def(
      "report", [](const std::filesystem::path& path, const Paths& files) { report(path, load_runs(files)); },
      nb::call_guard<WithoutGil>());
  core.def(
      "findings", [](const Paths& files) { return findings(load_runs(files)); },
      nb::call_guard<WithoutGil>());
  core.def("save_figures", [](const std::filesystem::path& folder, const Paths& files) {
    return monitored({},
                     [&](const Monitor& monitor) { return save_figures(folder, load_runs(files), monitor); });
  });
  core.def("table_text", [](Texts headings, std::vector<Texts> rows) {
    return to_text(Table{std::move(headings), std::move(rows)});
  });
  core.def("describe_seconds", describe_seconds);
  core.def("describe_rate", describe_rate);
}

}  // namespace

void bind_services(nb::module_& core) {
  bind_results(core);
  nb::class_<KernelJob>(core, "KernelJob")
      .def("__init__",
           [](KernelJob* job, const std::filesystem::path& file, const std::string& kernel,
              const std::string& global, const std::string& local, const Texts& arguments,
              const BuildOptions& build, std::optional<double> relative, std::optional<double> absolute) {
             new (job) KernelJob{.file = file,
                                 .kernel = kernel,
                                 .global = global,
                                 .local = local,
                                 .arguments = arguments,
                                 .build = build,
                                 .tolerance = {relative, absolute}};
           });
  core.def("bench", [](const std::stop_source& stop, const std::vector<std::vector<Device>>& members,
                       const Texts& names, const Pairs& settings, const std::string& variant, double seconds,
                       bool peers) {
    const std::vector<Team> teams(members.begin(), members.end());
    return monitored(stop, [&](const Monitor& monitor) {
      return to_json(bench(teams, workloads_named(names),
                           {.settings = settings_of(settings),
                            .forced = {variant},
                            .seconds = seconds,
                            .peers = peers,
                            .monitor = monitor}));
    });
  });
  core.def("compare_work", compare_work);
  core.def("compare_job", [](const std::stop_source& stop, const std::vector<Device>& devices,
                             const KernelJob& job, double seconds) {
    return monitored(
        stop, [&](const Monitor& monitor) { return to_json(compare(devices, job, seconds, monitor)); });
  });
  core.def("tune_workload", [](const std::stop_source& stop, const std::vector<Device>& devices,
                               const std::string& name, const Pairs& settings, double seconds) {
    return monitored(stop, [&](const Monitor& monitor) {
      return json_of(tune(devices, {builtin_workload(name)},
                          {.seconds = seconds, .settings = settings_of(settings), .monitor = monitor}));
    });
  });
  core.def("tune_job", [](const std::stop_source& stop, const std::vector<Device>& devices,
                          const KernelJob& job, const std::vector<std::pair<std::string, Texts>>& defines,
                          double seconds) {
    return monitored(stop, [&](const Monitor& monitor) {
      return json_of(tune(devices, job, {.seconds = seconds, .defines_to_try = defines, .monitor = monitor}));
    });
  });
  core.def("doctor", diagnose, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace polykern::python
