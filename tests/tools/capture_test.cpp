#include <csignal>
#include <polykern/capture.hpp>

#include "tests/support/errors.hpp"
#include "tests/tools/client.hpp"

namespace polykern::test {
namespace {

Words launches_in(const std::filesystem::path& folder) {
  Words names;
  for (const SavedLaunch& launch : load_capture(folder)) names.push_back(launch.folder.filename());
  return names;
}

std::string with_text_replaced(std::string text, std::string_view old, std::string_view replacement) {
  REQUIRE(core::contains(text, old));
  return text.replace(text.find(old), old.size(), replacement);
}

TEST_CASE("every kind of argument and program is saved on each device, and replays on all") {
  const std::string scenes = "gated steps arguments images includes linked cached";
  for (const Device& device : program_devices()) {
    const std::string& id = device.info().id;
    INFO(id);
    const Desk desk;
    const Outcome outcome = with_client(desk, "capture -o saved", scenes, id);
    CHECK(outcome.output == "33152\n4800\n2560\n1792\n5376\n");
    INFO(outcome.errors);
    REQUIRE(launches_in(desk.folder / "saved") == Words{"001-bump", "002-scale", "003-mixed", "004-twice",
                                                        "005-shade", "006-fill", "007-joined", "008-kept"});
    CHECK(desk.saved<float>("saved/001-bump/1-y.before.npy").at(9) == 9);
    CHECK(desk.saved<float>("saved/001-bump/1-y.after.npy").at(9) == 11);
    CHECK(desk.saved<float>("saved/003-mixed/1-y.after.npy").at(16) == 23 - 3 + 1.5 + 5);
    CHECK(load(desk.folder / "saved/005-shade/2-to.after.npy").shape() == Shape{4, 8, 4});

    // The capture stands alone, wherever it is.
    std::filesystem::rename(desk.folder / "saved", desk.folder / "moved: here");
    const std::string devices = id == first_opencl_device() ? all_program_devices() : first_opencl_device();
    const Outcome replay = desk("compare --json --seconds 0.001 -d " + devices, {"moved: here"});
    CHECK_MESSAGE(replay.status == 0, replay.output);
    const JsonValue json = replay.json();
    CHECK(json["results"].list().size() == 8 * core::split(devices, ',').size());
    for (const JsonValue& result : json["results"].list()) CHECK(result["status"].text() == "ok");
    for (const JsonValue& launch : json["launches"].list())
      check_mentions(devices, {launch["fastest"].text()});
  }
}

TEST_CASE("compare names the first kernel whose answer differs, and run and tune take a saved launch") {
  const Desk desk;
  const std::string on = " -d " + first_opencl_device();
  with_client(desk, "capture -o saved", "steps arguments");
  const Outcome differing = desk("compare saved --seconds 0.001 -D STEP=3" + on);
  CHECK(differing.status == 1);
  check_mentions(differing.output, {"the first kernel whose answer differs is bump (002-bump)"});

  check_fails(desk("run saved" + on), 2, {"4 launches", "--kernel"});
  check_fails(desk("run saved --kernel absent" + on), 2, {"absent", "scale, bump"});
  check_mentions(desk("run saved --kernel scale" + on).output, {"verified against"});
  // What the kernel leaves alone is 1e30, which must not widen the tolerance.
  desk.folder.write("edited.cl", with_text_replaced(contents_of(desk.folder / "saved/003-mixed/kernel.cl"),
                                                    "three.z", "three.y"));
  check_fails(desk("run saved/003-mixed edited.cl" + on), 1, {"in 64 of 256 elements"});

  const Outcome tuned = run_polykern(core::words("tune saved/002-bump --try STEP=3,2.0f --seconds 30" + on),
                                     desk.folder.path(), {{"XDG_CONFIG_HOME", desk.folder.path()}});
  check_mentions(tuned.output, {"mismatch", "best: -D STEP=2.0f"});
  check_fails(run_polykern(core::words("run saved/002-bump --tuned" + on), desk.folder.path(),
                           {{"XDG_CONFIG_HOME", desk.folder.path()}}),
              0, {"tuned for", "STEP=2.0f"});
}

TEST_CASE("capture takes the launches that are asked for, and says why it lacks any") {
  const Desk desk;
  with_script(desk, "capture -o third --kernel bump --launch 3", "$0 steps & $0 steps; wait");
  CHECK(launches_in(desk.folder / "third") == Words{"001-bump"});
  CHECK(desk.saved<float>("third/001-bump/1-y.before.npy").at(0) == 4);
  check_fails(desk("capture -o third -- true"), 2, {"third is not empty"});
  check_fails(desk("capture -o none --launch 0 -- true"), 2, {"--launch"});
  check_fails(with_client(desk, "capture -o none --kernel bmp,scale --launch 2", "steps"), 0,
              {"no kernel named \"bmp\"", "bump, scale", "scale was not launched as often as --launch"});
  check_fails(desk("capture -o none -- true"), 0, {"launched no OpenCL kernel"});
  CHECK(!std::filesystem::exists(desk.folder / "none"));

  check_fails(with_client(desk, "capture -o small --size-limit 2K", "steps kill"), 128 + SIGKILL,
              {"scale was not saved", "--size-limit", "Killed"});
  CHECK(launches_in(desk.folder / "small") == Words{"001-bump"});
}

TEST_CASE("a launch that capture cannot wait for still gives the program its own type and time") {
  const Desk desk;
  const Outcome outcome = with_client(desk, "capture -o saved", "asks", "serial");
  REQUIRE(outcome.output.starts_with("a launch "));
  // No core makes 16 million additions to memory in 20 us, and a read of 1 KiB takes far less.
  CHECK(std::stoull(core::words(outcome.output).back()) > 20'000);
  CHECK(desk.saved<float>("saved/001-slow/1-y.after.npy").at(1) == 1 + 65536);
}

TEST_CASE("capture saves what a kernel wrote to a read-only buffer") {
  const Desk desk;
  with_client(desk, "capture -o saved", "read-only", "openmp");
  CHECK(desk.saved<float>("saved/001-bump/1-y.after.npy").at(9) == 11);
  check_fails(with_client(desk, "capture -o small --size-limit 1536", "read-only", "openmp"), 0,
              {"bump was not saved", "read-only buffer"});
}

TEST_CASE("compare says when a difference may come from the work-groups that each device chose") {
  const Desk desk;
  with_client(desk, "capture -o saved", "groups", "openmp");
  desk.folder.write(
      "other.cl", "kernel void sized(global float* y) { y[get_global_id(0)] = -1.0f * get_local_size(0); }");
  const std::string compare = "compare -d openmp --seconds 0.001 saved other.cl";
  check_fails(desk(compare), 1, {"each device chose its own", "--local"});
  CHECK(!core::contains(desk(compare + " --local 8").errors, "chose"));
}

TEST_CASE("capture finds headers by the same reading of the options as a build") {
  const Desk desk;
  CHECK(with_client(desk, "capture -o saved", "spaced", "openmp").output == "1792\n");
  check_mentions(contents_of(desk.folder / "saved/001-fill/kernel.cl"), {"#define VALUE 7"});
}

TEST_CASE("a binary is traced to a source that any capture saw, and is otherwise named") {
  const Desk desk;
  const auto command = [&](const std::string& line, const Words& more = {}) {
    Words words = core::words(line);
    words.insert(words.end(), more.begin(), more.end());
    return run_polykern(words, desk.folder.path(), {{"POLYKERN_CACHE_DIR", desk.folder / "cache"}});
  };
  const Words program{"-d", first_opencl_device(), "--", kClient, "cached"};
  command("capture -o first", program);
  command("capture -o second", program);
  check_mentions(contents_of(desk.folder / "second/001-kept/kernel.cl"), {"kernel void kept"});
  command("cache clear");
  check_fails(command("capture -o third", program), 0, {"kept was not saved", "clear the program's cache"});
}

TEST_CASE("a replay follows the device's macros, and compares fields, not padding") {
  const Desk desk;
  with_client(desk, "capture -o saved", "layouts");
  const std::string compare = "compare -d openmp --seconds 0.001 saved/";
  check_mentions(desk(compare + "001-padded").output, {"no answer differs\n"});
  check_mentions(desk(compare + "002-bytes").errors,
                 {"as floats the bytes of y agree", "--compare-by y=f32"});
  CHECK(desk(compare + "002-bytes --compare-by y=f32").status == 0);
  CHECK(desk(compare + "003-tag").status == 1);
  desk.folder.write("broken.cl", "kernel void tag(global int* y) { mistake }");
  check_mentions(desk(compare + "003-tag broken.cl").output, {"some launches did not run"});
}

TEST_CASE("a damaged capture is refused by the name of the file") {
  const Desk desk;
  with_client(desk, "capture -o whole", "steps");
  const std::filesystem::path copy = desk.folder / "copy";
  const auto check_refused = [&](const std::string& file, std::string_view why, auto damage) {
    INFO(file);
    std::filesystem::remove_all(copy);
    std::filesystem::copy(desk.folder / "whole", copy, std::filesystem::copy_options::recursive);
    const std::optional<std::string> bytes = damage(contents_of(copy / file));
    std::filesystem::remove(copy / file);
    if (bytes) desk.folder.write(copy / file, *bytes);
    check_fails(desk("compare copy"), 2, {"copy/" + file, why});
  };
  for (const char* file :
       {"capture.json", "002-bump/launch.json", "002-bump/kernel.cl", "002-bump/1-y.after.npy"}) {
    check_refused(file, "is missing", [](const std::string&) { return std::nullopt; });
    check_refused(file, "", [](const std::string& bytes) { return bytes.substr(0, bytes.size() / 2); });
  }
  const auto replacing = [](const char* old, const char* replacement) {
    return [=](const std::string& text) { return with_text_replaced(text, old, replacement); };
  };
  check_refused("001-scale/1-x.before.npy", "digest",
                [](std::string bytes) { return ++bytes.back(), bytes; });
  check_refused("capture.json", "upgrade", replacing("\"schema\": 1", "\"schema\": 2"));
  check_refused("capture.json", "not a name", replacing("001-scale", "../whole/001-scale"));
  const std::string index = "001-scale/launch.json";
  check_refused(index, "not a name", replacing("\"kernel.cl\"", "\"../../k.cl\""));
  check_refused(index, "has the value", replacing("\"0.1\"", "\"in:x.txt\""));
  check_refused(index, "negative", replacing("256", "-1"));
  check_refused(index, "no argument uses 2-y.after.npy", replacing("\"after\"", "\"aftes\""));
  check_refused(index, "global", replacing("\"global\": ", "\"gone\": "));
}

TEST_CASE("same: gives a kernel one array twice") {
  const Desk desk;
  const std::string scale = "run k.cl --kernel scale --global 4 --arg ";
  for (const Device& device : program_devices()) {
    desk(scale + "same:y --arg inout:x.txt:y.npy --arg 2 -d " + device.info().id);
    CHECK(desk.saved<float>() == std::vector<float>{2, 4, 6, 8});
    std::filesystem::remove(desk.folder / "y.npy");
  }
  check_fails(desk(scale + "in:x.txt --arg same:x --arg 2"), 2, {"may write it", "same:y"});
  check_fails(desk(scale + "same:factor --arg in:x.txt --arg 2"), 2, {"factor is given no buffer"});
}

}  // namespace
}  // namespace polykern::test
