#include "man_page.hpp"

#include <fmt/format.h>

#include <polykern/runtime.hpp>

#include "flag_names.hpp"
#include "parse.hpp"

namespace polykern::cli {
namespace {

constexpr const char* kManPage = R"(.TH POLYKERN 1 "" "polykern {version}" "User Commands"
.nh
.ad l
.SH NAME
polykern \- run, time and compare kernels on any CPU or GPU
.SH SYNOPSIS
.B polykern
.IR COMMAND " [" OPTION "]... [" ARGUMENT ]...
.SH DESCRIPTION
{summary}
Start with
.BR "polykern devices" ,
and if a device is missing, run
.BR "polykern doctor" .
.SH OPTIONS
Every command takes these, before or after its name.
{options}.TP
.BR \-h ", " \-\-help
Print a command's options
.TP
.B \-\-version
Print the version
.SH COMMANDS
{commands}.SH EXIT STATUS
{statuses}.PP
A command that runs a program ends with the program's status.
.SH ENVIRONMENT
.TP
.B POLYKERN_DEVICE
The selector to use where
.B \-\-device
is not given
.TP
.B POLYKERN_CACHE_DIR
Where built programs are kept, in place of
.I ~/.cache/polykern
.TP
.B POLYKERN_PROBE_SECONDS
How long a driver may take to list its devices before it is left out
.TP
.BR POLYKERN_OPENCL_LIBRARY ", " POLYKERN_CUDA_LIBRARY ", " POLYKERN_NVRTC_LIBRARY
The OpenCL loader, the CUDA driver and NVRTC to load, in place of the system's
.TP
.B OCL_ICD_VENDORS
The folder of
.I .icd
files that name the OpenCL drivers, in place of
.I /etc/OpenCL/vendors
.SH SEE ALSO
The manual starts at
.IR share/doc/polykern/README.md ,
under the prefix that polykern is installed in. On Debian it is the package
.BR polykern\-doc .
)";

constexpr std::pair<ExitStatus, const char*> kStatusMeanings[] = {
    {kDone, "The work was done"},
    {kCheckFailed, "A check failed: a wrong answer, a slower result, or a problem that doctor found"},
    {kBadInput, "Bad usage or input"},
    {kDeviceFailed, "A device is missing, or could not do the work"},
    {kInterrupted, "It was interrupted"}};

// So that it can start a line, and what is copied from the page is ASCII.
std::string as_roff(std::string_view text) {
  static const std::map<char, const char*> escapes{{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                                   {'"', "\\(dq"}, {'`', "\\(ga"}, {'^', "\\(ha"},
                                                   {'~', "\\(ti"}};
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += escapes.contains(letter) ? escapes.at(letter) : std::string(1, letter);
  return escaped;
}

std::string entries_for(const std::vector<Setting>& settings) {
  std::string text;
  for (const Setting& setting : settings) {
    const std::string name = setting.positional ? setting.name : flags_of(setting.name);
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR{}\n{}\n", as_roff(name), as_roff(setting.value),
                        setting.kind == Kind::required   ? " (required)"
                        : setting.kind == Kind::repeated ? " ..."
                                                         : "",
                        as_roff(setting.help));
  }
  return text;
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string sections;
  for (const Command& command : commands) {
    sections += fmt::format(".SS {}\n{}.\n.IP\n.B {}\n{}", command.name, as_roff(command.summary),
                            as_roff(command.example_line()), entries_for(command.settings));
  }
  std::string statuses;
  for (const auto& [status, meaning] : kStatusMeanings)
    statuses += fmt::format(".TP\n.B {}\n{}\n", static_cast<int>(status), meaning);
  return fmt::format(kManPage, fmt::arg("version", version()), fmt::arg("summary", kSummary),
                     fmt::arg("options", entries_for(common_settings())), fmt::arg("commands", sections),
                     fmt::arg("statuses", statuses));
}

}  // namespace polykern::cli
