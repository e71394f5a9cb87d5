// `exec`, `profile` and `capture`, for a whole OpenCL program.
#include <polykern/process.hpp>

#include "invocation.hpp"

namespace polykern::cli {
namespace {

const Setting kAsGpu{"as_gpu", "", "Show openmp or serial as a GPU, for a program that takes no CPU",
                     Kind::toggle};

ProgramJob program_job(const Invocation& invocation, std::string_view default_device) {
  return {invocation.texts("program"), invocation.selector(default_device), invocation.runtime_options(),
          invocation.has("as_gpu")};
}

void refuse_trace(const Invocation& invocation) {
  if (invocation.has("trace")) throw InputError("for a program's timeline, use `polykern profile --trace`");
}

// The program has run, so its own failure matters more than one of ours.
template <class Save>
ExitStatus status_after(Invocation& invocation, const ProgramExit& exit, Save save) {
  try {
    save();
  } catch (const InputError& error) {
    if (exit.status == 0) throw;
    invocation.console.note(error.what());
  }
  return static_cast<ExitStatus>(exit.status);
}

ExitStatus run_exec(Invocation& invocation) {
  refuse_trace(invocation);
  exec(program_job(invocation, "auto"), invocation.monitor);
}

ExitStatus run_profile(Invocation& invocation) {
  invocation.check_results_output();
  const Profile found = profile(program_job(invocation, ""), invocation.monitor);
  if (!invocation.has("quiet")) invocation.console.print(to_text(found));
  if (invocation.has("json")) invocation.console.add_json(to_json(found));
  return status_after(invocation, found.exit, [&] {
    if (invocation.has("output")) save_profile(invocation.text("output"), found);
    if (invocation.has("trace")) save_trace(invocation.text("trace"), found);
  });
}

ExitStatus run_capture(Invocation& invocation) {
  refuse_trace(invocation);
  CaptureOptions options{invocation.text("output"), invocation.list("kernel")};
  options.size_limit = invocation.bytes("size_limit", options.size_limit);
  if (invocation.has("launch")) options.launches.clear();
  for (const std::string& number : invocation.list("launch"))
    options.launches.push_back(Settings{{"launch", number}}.count("launch", 1, 1));

  const Capture done = capture(program_job(invocation, ""), options, invocation.monitor);
  invocation.console.add_json(to_json(done));
  Table table{{"saved", "kernel", ">launch", ">size"}};
  for (const Capture::Saved& saved : done.launches)
    table.rows.push_back(
        {saved.name, saved.kernel, std::to_string(saved.launch), describe_bytes(saved.bytes)});
  invocation.console.summary(done.launches.empty()
                                 ? "nothing was saved"
                                 : fmt::format("{}to replay on every device: polykern compare {}",
                                               to_text(table), shell_word(options.folder.string())));
  return static_cast<ExitStatus>(done.exit.status);
}

}  // namespace

Command exec_command() {
  return {"exec",
          "Run an OpenCL program, given after --, with one device as the only one that it sees",
          "-d cuda:0 -- clpeak --compute-sp",
          {kAsGpu},
          run_exec,
          true};
}

Command profile_command() {
  return {"profile",
          "Run an OpenCL program, given after --, and tell where its time went",
          "--trace timeline.json -- python3 simulate.py",
          {{"output", "FILE", "Save the profile: .json, .csv, .md or .html"}, kAsGpu},
          run_profile,
          true};
}

Command capture_command() {
  return {
      "capture",
      "Run an OpenCL program, given after --, and save launches for `compare`, `run` and `tune`",
      "-o launches -- python3 simulate.py",
      {{"output", "FOLDER", "Where to save them: a new or empty folder", Kind::required},
       {"kernel", "NAME[,NAME...]", "Only these kernels (default: all)", Kind::repeated},
       {"launch", "N[,N...]", "Which launches of each kernel, from 1 (default: the first)", Kind::repeated},
       {"size_limit", "SIZE", "The most to save of arguments, before and after (default 1G)"},
       kAsGpu},
      run_capture,
      true};
}

}  // namespace polykern::cli
