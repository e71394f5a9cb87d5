#include <future>
#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {

TEST_CASE("the vector commands and matmul go from files to files") {
  const TemporaryFolder folder;
  const auto run = [&](std::vector<std::string> words) {
    return run_polykern(std::move(words), folder.path());
  };
  folder.write("a.csv", "left;right\r\n1,5;2\r\n3;4\r\n");
  save(folder / "b.npy", Array<std::int32_t>::copy_of(std::vector{1, 0, 2, 1}, {2, 2}));

  const Outcome sum = run({"add", "a.csv", "b.npy", "-o", "c.NPY", "--verify", "--json"});
  CHECK(sum.json()["device"].text().starts_with("opencl:"));
  CHECK(sum.json()["kernel_seconds"].number() < sum.json()["total_seconds"].number());
  check_mentions(sum.errors, {"a.csv", "header"});
  CHECK(std::ranges::equal(load(folder / "c.NPY").as<double>().read(), std::vector{2.5, 2.0, 5.0, 5.0}));

  CHECK(run({"saxpy", "b.npy", "b.npy", "--alpha", "-0.5", "-o", "c.npy"}).status == 0);
  CHECK(load(folder / "c.npy").as<double>().read()[2] == 1);
  CHECK(run({"matmul", "a.csv", "b.npy", "-o", "c.txt", "--verify", "-d", "openmp"}).status == 0);
  CHECK(std::ranges::equal(load<double>(folder / "c.txt").read(), std::vector{5.5, 2.0, 11.0, 4.0}));
  CHECK(run({"dot", "a.csv", "b.npy", "--json"}).json()["value"].number() == 11.5);
  CHECK(run({"reduce", "MAX", "b.npy", "-q"}).output == "2\n");
}

TEST_CASE("bad input gets one message and the right status, and leaves the output as it was") {
  const TemporaryFolder folder;
  const auto run = [&](std::vector<std::string> words) {
    return run_polykern(std::move(words), folder.path());
  };
  save(folder / "a.npy", random_array<float>({3, 4}, 1));
  save(folder / "tall.npy", Array<float>({3000000, 0}));
  save(folder / "wide.npy", Array<float>({0, 3000000}));
  folder.write("cut.npy", contents_of(folder / "a.npy").substr(0, 140));
  folder.write("c.npy", "precious");

  check_fails(run({"add", "a.npy", "none.npy", "-o", "c.npy"}), 2, {"none.npy"});
  check_fails(run({"add", "a.npy", "cut.npy", "-o", "c.npy"}), 2, {"cut.npy"});
  check_fails(run({"matmul", "a.npy", "a.npy", "-o", "c.npy"}), 2, {"(3, 4)", "4 columns", "3 rows"});
  check_fails(run({"add", "a.npy", "a.npy", "-o", "c.npy", "-d", "abacus"}), 3, {"abacus"});
  check_fails(run({"add", "a.npy", "a.npy", "-o", "c.npy", "--memory-limit", "lots"}), 2,
              {"--memory-limit", "lots"});
  check_fails(run({"add", "a.npy", "a.npy", "-o", "nowhere/c.npy"}), 2, {"nowhere"});
  check_fails(run({"matmul", "tall.npy", "wide.npy", "-o", "c.npy"}), 2, {"c.npy"});
  check_fails(run({"bench", "add", "--size", "1e30"}), 2, {"overflows"});
  check_fails(run({"bench", "add", "--size", "2^50"}), 3, {"12 PiB"});
  CHECK(contents_of(folder / "c.npy") == "precious");

  const Outcome usage = run({"add", "--json", "--no-such-flag"});
  CHECK(usage.status == 2);
  CHECK(usage.json()["schema"].number() == 1);
  CHECK_FALSE(usage.json()["error"].text().empty());
}

TEST_CASE("with no OpenCL driver, auto runs on openmp and says so") {
  if (skip_on_windows("way to hide PoCL under Wine")) return;
  const TemporaryFolder folder;
  folder.write("x.txt", "1 2 3");
  const Environment nothing{{"OCL_ICD_VENDORS", (folder / "none/").string()},
                            {"OCL_ICD_FILENAMES", ""},
                            {"CUDA_VISIBLE_DEVICES", "-1"}};
  std::filesystem::create_directory(folder / "none");
  const Outcome outcome = run_polykern({"reduce", "sum", "x.txt", "--json"}, folder.path(), nothing);
  CHECK(outcome.json()["device"].text() == "openmp");
  check_mentions(outcome.errors, {"openmp", "no OpenCL driver"});
  check_fails(run_polykern({"reduce", "sum", "x.txt", "-d", "opencl"}, folder.path(), nothing), 3,
              {"pocl-opencl-icd"});
}

TEST_CASE("sixteen processes share a cold cache") {
  const TemporaryFolder folder;
  folder.write("x.txt", "1 2 3");
  const Environment cache{{"POLYKERN_CACHE_DIR", folder / "cache"}};
  std::vector<std::future<Outcome>> crowd(16);
  for (std::future<Outcome>& process : crowd) {
    process = std::async(std::launch::async, [&] {
      return run_polykern(core::words("reduce sum x.txt -q -d opencl"), folder.path(), cache);
    });
  }
  for (std::future<Outcome>& process : crowd) CHECK(process.get().output == "6\n");
  const Outcome again = run_polykern({"reduce", "sum", "x.txt", "-d", "opencl", "-v"}, folder.path(), cache);
  CHECK(again.status == 0);
  CHECK(again.errors.find("compiling") == std::string::npos);
  CHECK(run_polykern({"cache", "clear", "--json"}, folder.path(), cache).json()["removed"].number() == 1);
}

TEST_CASE("a bare loop of loads reads what a reduction does") {
  const JsonValue document = run_polykern({"bench", "dot", "reduce", "--size", "600001", "--seconds", "0.01",
                                           "--peers", "-d", "openmp", "--json"})
                                 .json();
  std::vector<double> bytes;
  for (const JsonValue& result : document["results"].list()) {
    CHECK(result["status"].text() == "ok");
    if (result["implementation"].text() == "loads") bytes.push_back(result["bytes"].number());
  }
  CHECK(bytes == std::vector<double>{8 * 600001, 4 * 600001});
}

TEST_CASE("bench verifies and times every device, beside the peers") {
  const Outcome outcome = run_polykern({"bench", "matmul", "add", "--size", "96", "--seconds", "0.01",
                                        "--peers", "-d", "openmp,serial", "--json"});
  const JsonValue document = outcome.json();
  std::vector<std::string> rows;
  for (const JsonValue& result : document["results"].list()) {
    CHECK(result["status"].text() == "ok");
    CHECK(result["kernel_seconds"].number() > 0);
    if (result["implementation"].text() == "copy") {
      CHECK(result["bytes"].number() == 2 * 96 * sizeof(float));
      rows.emplace_back("copy");
      continue;
    }
    CHECK(result["speedup"].number() > 0);
    if (result["implementation"].text() == "polykern")
      rows.push_back(result["workload"].text() + " " + result["device"].text());
  }
  CHECK(rows ==
        std::vector<std::string>{"matmul openmp", "matmul serial", "add openmp", "copy", "add serial"});
  if (std::filesystem::exists(POLYKERN_BINARY_DIR "/modules/polykern-openblas.so")) {
    CHECK(document["results"].list().at(1)["implementation"].text() == "openblas");
  } else {
    skip("built without the OpenBLAS peer");
  }
}

TEST_CASE("every command's help ends with an example") {
  const std::string listing = run_polykern({"--help"}).output;
  std::size_t commands = 0;
  for (std::size_t line = listing.find("Subcommands:");
       (line = listing.find("\n  ", line + 1)) < listing.find("Example:");) {
    const std::string name = listing.substr(line + 3, listing.find(' ', line + 3) - line - 3);
    if (name.empty()) continue;
    const std::string help = run_polykern({name, "--help"}).output;
    check_mentions(help.substr(std::min(help.find("Example:"), help.size())), {"polykern " + name});
    ++commands;
  }
  CHECK(commands >= 9);
}

}  // namespace polykern::test
