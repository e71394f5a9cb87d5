// polykern's OpenCL driver under real programs. tests/bindings/opencl has its API.
#include "tests/support/errors.hpp"
#include "tests/support/memory.hpp"
#include "tests/support/skips.hpp"
#include "tests/tools/client.hpp"

namespace polykern::test {

TEST_CASE("the driver answers every query, as a CPU or as a GPU") {
  if (kSanitized) return skip("the tests have a sanitizer of their own, which clinfo lacks");
  const Desk desk;
  for (const Device& device : program_devices()) {
    if (device.info().backend == Backend::opencl) continue;
    const Outcome listed = desk("exec -d " + device.info().id + " -- clinfo");
    CHECK(listed.status == 0);
    check_mentions(listed.output, {"OpenCL 3.0 polykern", device.info().name});
    CHECK(!core::contains(listed.output, ": error "));
  }
  const std::string ask_type = " -- clinfo --raw --prop CL_DEVICE_TYPE";
  check_mentions(desk("exec -d serial" + ask_type).output, {"CL_DEVICE_TYPE_CPU"});
  check_mentions(desk("exec -d serial --as-gpu" + ask_type).output, {"CL_DEVICE_TYPE_GPU"});
}

TEST_CASE("a second run of a program builds nothing") {
  const Desk desk;
  for (const Device& device : program_devices()) {
    if (device.info().backend == Backend::opencl) continue;
    const auto log_of_run = [&] {
      const Outcome outcome =
          run_polykern({"exec", "-d", device.info().id, "--", kClient, "steps"}, desk.folder.path(),
                       {{"POLYKERN_LOG", "info"}, {"POLYKERN_CACHE_DIR", desk.folder / "cache"}});
      CHECK(outcome.output == "4800\n");
      return outcome.errors;
    };
    CHECK(core::contains(log_of_run(), "compiling"));
    CHECK(!core::contains(log_of_run(), "compiling"));
  }
}

TEST_CASE("a program may build and launch on the host while it exits") {
  const Desk desk;
  const Outcome outcome = run_polykern({"exec", "-d", "openmp", "--", kClient, "steps", "exit"},
                                       desk.folder.path(), {{"POLYKERN_CACHE_DIR", desk.folder / "cache"}});
  CHECK(outcome.output == "4800\n768\n");
  CHECK(outcome.status == 0);
}

TEST_CASE("a driver is registered once, with or without a cache") {
  // Newer loaders read both variables, and would list the platform twice.
  const Desk desk;
  for (const std::string cache : {"cache", "x.txt/cache"}) {
    const Outcome outcome = run_polykern({"exec", "-d", "serial", "--", "sh", "-c",
                                          "cat $OCL_ICD_VENDORS*.icd; echo \"[$OCL_ICD_FILENAMES]\""},
                                         desk.folder.path(),
                                         {{"OCL_ICD_FILENAMES", "libpocl.so.2"},
                                          {"POLYKERN_CACHE_DIR", cache},
                                          {"TMPDIR", desk.folder.path()}});
    CHECK(outcome.output.ends_with("/libpolykern-icd.so\n[]\n"));
    CHECK(std::ranges::count(outcome.output, '\n') == 2);
  }
}

TEST_CASE("polykern does not list its own driver's devices a second time") {
  if (kSanitized) return skip("the tests have a sanitizer of their own, which clinfo lacks");
  const Environment registered{{"OCL_ICD_VENDORS", POLYKERN_BINARY_DIR "/test-vendors/"},
                               {"OCL_ICD_FILENAMES", ""}};
  check_mentions(run_program({"clinfo", "--list"}, ".", registered).output, {"(openmp)", "(serial)"});
  CHECK(!core::contains(run_polykern({"devices"}, ".", registered).output, "opencl:0"));
  check_mentions(run_polykern({"doctor"}, ".", registered).output, {"polykern's own"});
}

}  // namespace polykern::test
