#include <bit>
#include <csignal>
#include <polykern/profile.hpp>

#include "host/services/profile/journal.hpp"
#include "tests/support/errors.hpp"
#include "tests/tools/client.hpp"

namespace polykern::test {
namespace {

JsonValue profile_row(const JsonValue& profile, const char* section, const std::string& name) {
  for (const JsonValue& row : profile[section].list()) {
    if (row["name"].text() == name) return row;
  }
  FAIL("there is no row named ", name, " in ", write_json(profile));
  return {};
}

TEST_CASE("a journal that its program wrote over still gives whole records") {
  const TemporaryFolder folder;
  folder.write("1.journal", std::string(2 * sizeof(recording::Record) - 1, '\x06'));
  std::size_t calls = 0;
  services::read_journal(folder.write("1.names", ""), [&](const services::RecordedCall& call) {
    ++calls;
    CHECK(std::bit_cast<std::uint8_t>(call.record.blocks) == 1);
    CHECK(call.name == "(unknown)");
  });
  CHECK(calls == 1);
}

TEST_CASE(
    "a program gets its arguments, streams and signals as it would from a shell, and gives its status") {
  const Desk desk;
  const std::string device = " -d " + first_opencl_device();
  for (const std::string command : {"exec", "profile", "profile --json", "capture -o saved"}) {
    INFO(command);
    const Outcome echoed = desk(command + device, {"--", "printf", "<%s>", "", "--json", "--", "--help",
                                                   "help", "[a,b]", "a b", "-d"});
    CHECK(echoed.output == "<><--json><--><--help><help><[a,b]><a b><-d>");
    CHECK(echoed.status == 0);
    CHECK(desk(command + device, {"--", "sh", "-c", "exit 42"}).status == 42);
    CHECK(desk(command + device, {"--", "sh", "-c", "kill -PIPE $$"}).status == 128 + SIGPIPE);
    check_fails(desk(command + device + " -- no-such-program"), 127, {"no-such-program", "PATH"});
    check_fails(desk(command + device + " -- ./x.txt"), 126, {"x.txt"});
    check_fails(desk(command + device), 2, {"a program is needed"});
  }
  check_fails(desk("profile ls"), 2, {"put -- before the program"});
  check_fails(desk("exec -d opencl:99 -- true"), 3, {"opencl:99"});
  check_fails(desk("profile -o out.png -- touch ran"), 2, {"out.png"});
  CHECK(!std::filesystem::exists(desk.folder / "ran"));
  const Outcome ignoring = run_program({"nohup", kPolykern, "profile", "-d", first_opencl_device(), "--",
                                        "sh", "-c", "kill -HUP $$; echo alive"},
                                       desk.folder.path());
  CHECK(ignoring.output == "alive\n");
}

TEST_CASE("exec shows one device, and a profile changes nothing that the program sees") {
  const Desk desk;
  for (const Device& device : program_devices()) {
    const std::string& id = device.info().id;
    INFO(id);
    const Outcome plain = with_client(desk, "exec", "devices steps times", id);
    check_mentions(plain.output, {"1 platform, 1 device", device.info().name, "\n4800\n"});
    const Outcome profiled = with_client(desk, "profile -o p.json", "devices steps times", id);
    // A few drivers give times that were not asked for, but no queue may claim to.
    check_mentions(profiled.output, {plain.output.substr(0, plain.output.rfind(' '))});
    check_fails(profiled, 0, {"bump", "clEnqueueReadBuffer", "clWaitForEvents", " and 4 more"});

    const JsonValue profile = json_in(desk.folder / "p.json")["profile"];
    const JsonValue bump = profile_row(profile, "kernels", "bump");
    CHECK(bump["calls"].number() == 4);
    CHECK(bump["timed_calls"].number() == 4);
    CHECK(bump["seconds"].number() > 0);
    CHECK(profile_row(profile, "transfers", "clEnqueueReadBuffer")["bytes"].number() == 1024);
    CHECK(!core::contains(profiled.errors, "unchanged"));
    CHECK(!core::contains(profiled.errors, "twice"));
    CHECK(load_results(desk.folder / "p.json").results.at(0).device == id);
  }
}

TEST_CASE("a profile tells what stands out, in each kind of file") {
  const Desk desk;
  check_fails(
      with_client(desk, "profile --trace t.json -o p.csv", "wasteful"), 0,
      {"1 KiB was sent again unchanged 119 times", "built twice", "waited after 120 of its 120 launches"});
  check_mentions(contents_of(desk.folder / "p.csv"),
                 {"kind,name,device,calls", "kernel,\"bump\"", ",120,120,"});
  std::map<std::string, int> spans;
  for (const JsonValue trace = json_in(desk.folder / "t.json");
       const JsonValue& event : trace["traceEvents"].list()) {
    if (event["ph"].text() != "X") continue;
    ++spans[event["cat"].text()];
    CHECK(event["ts"].number() < 600e6);  // the device's clock has been related to the host's
  }
  CHECK(spans == std::map<std::string, int>{{"build", 2}, {"kernel", 120}, {"upload", 121}, {"wait", 241}});

  const Profile odd{
      .words = {"<b>"}, .exit = {.seconds = 1}, .kernels = {{"=a|b", "<i>", 1, 1, 0.5, 0, {{0.5}}}}};
  for (const auto& [file, text] :
       {std::pair{"p.html", "<h1>&#60;b"}, {"p.md", "=a\\|b"}, {"p.csv", "\"'=a|b\""}}) {
    save_profile(desk.folder / file, odd);
    check_mentions(contents_of(desk.folder / file), {text});
  }
}

TEST_CASE("an upload is not called unchanged when a queued download makes its bytes") {
  const Desk desk;
  const Outcome outcome = with_client(desk, "profile", "round-trips", "openmp");
  CHECK(outcome.output == "37760\n");
  check_mentions(outcome.errors, {"clEnqueueWriteBuffer"});
  CHECK(!core::contains(outcome.errors, "unchanged"));
}

TEST_CASE("a launch that overtakes one that never runs has its time") {
  const Desk desk;
  with_client(desk, "profile -o p.json", "overtakes", "openmp");
  const JsonValue bump = profile_row(json_in(desk.folder / "p.json")["profile"], "kernels", "bump");
  CHECK(bump["calls"].number() == 2);
  CHECK(bump["timed_calls"].number() == 1);
}

TEST_CASE("a profile has every thread and process, and what came before a kill") {
  const Desk desk;
  const Outcome outcome =
      with_script(desk, "profile --json", "$0 threads fork steps & wait; exec $0 steps kill");
  CHECK(outcome.status == 128 + SIGKILL);
  CHECK(outcome.output == "4800\n4800\n");
  const JsonValue profile = read_json(outcome.errors, "standard error")["profile"];
  CHECK(profile["processes"].number() == 2);
  CHECK(profile_row(profile, "kernels", "bump")["timed_calls"].number() == 4 * 1500 + 3 + 3);
  CHECK(profile["exit"]["signal"].text() == "Killed");

  check_fails(with_script(desk, "profile", "$0 steps; kill -TERM $PPID; exec sleep 600"), 128 + SIGTERM,
              {"scale", "Terminated"});
  check_fails(with_script(desk, "profile", "true"), 0, {"made no OpenCL call"});
  check_fails(desk("profile", {"--", kPolykern, "exec", "-d", first_opencl_device(), "--", kClient, "steps"}),
              0, {"scale"});
}

}  // namespace
}  // namespace polykern::test
