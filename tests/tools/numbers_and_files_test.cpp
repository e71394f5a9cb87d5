#include <fmt/format.h>

#include <limits>
#include <polykern/polykern.hpp>

#include "runtime/core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/zip.hpp"

namespace polykern::test {
namespace {

TEST_CASE("when one output of a command cannot be written, the others stay as they were") {
  const TemporaryFolder folder;
  folder.write("x.csv", "2\n1\n");
  folder.write("k.cl", "__kernel void two(__global int* a, __global int* b) { a[0] = b[0] = 1; }");
  std::filesystem::create_symlink("/dev/full", folder / "full.npy");
  for (const std::string line : {"sort x.csv -d serial -o full.npy --indices old.csv",
                                 "sort x.csv -d serial -o old.csv --indices full.npy",
                                 "knn x.csv x.csv -d serial -k 1 -o full.npy --distances old.csv",
                                 "knn x.csv x.csv -d serial -k 1 -o old.csv --distances full.npy",
                                 "run k.cl --global 1 --arg out:old.csv:i32:1 --arg out:full.npy:i32:1"}) {
    CAPTURE(line);
    folder.write("old.csv", "old");
    check_fails(run(folder, line), 2, {"full.npy", "No space left"});
    CHECK(contents_of(folder / "old.csv") == "old");
  }
  check_fails(run(folder, "bench add -d serial -o r.json --trace ./r.json"), 2, {"--trace", "same file"});
}

TEST_CASE("every command that takes arrays reads them from pipes and archives") {
  const TemporaryFolder folder;
  const auto cells = Array<float>::copy_of(std::vector<float>{1, 0, 0, 1, 1, 1, 0, 0}, {2, 4});
  save(folder / "a.npy", cells);
  save(folder / "v.npy", cells.reshaped({8}));
  folder.write("both.npz",
               zip_of({{"a.npy", contents_of(folder / "a.npy")}, {"v.npy", contents_of(folder / "v.npy")}},
                      {.deflated = true}));
  const auto result_of = [&](const std::string& line, std::string_view a, std::string_view v) {
    const std::string command = fmt::format(fmt::runtime(line), fmt::arg("a", a), fmt::arg("v", v));
    const Outcome outcome =
        run_program({"/bin/bash", "-c", POLYKERN_BINARY_DIR "/polykern " + command + " -d serial -o out.npy"},
                    folder.path());
    CHECK_MESSAGE(outcome.status == 0, command, ": ", outcome.errors);
    return contents_of(folder / "out.npy");
  };
  for (const std::string line :
       {"add {a} {a}", "matmul {a} {a} --transpose-b", "knn {a} {a} -k 2", "sort {v}",
        "sht analysis {a} --truncation 1", "life {a} --size 8 --generations 1"}) {
    const std::string expected = result_of(line, "a.npy", "v.npy");
    CHECK(result_of(line, "<(cat a.npy)", "<(cat v.npy)") == expected);
    CHECK(result_of(line, "both.npz:a", "both.npz:v") == expected);
  }
  CHECK(result_of("sort {v} < v.npy", "", "/dev/stdin") == result_of("sort {v}", "", "v.npy"));
}

TEST_CASE("a number that its type cannot hold is never changed in silence") {
  const TemporaryFolder folder;
  const auto npy_of = [&](const char* name, const char* text, DType type) {
    save(folder / name, load(folder.write("source.csv", text), {.type = type}));
  };
  npy_of("large.npy", "1e300\ninf\n", DType::f64);
  npy_of("infinite.npy", "1\ninf\n", DType::f64);
  check_fails(run(folder, "reduce min large.npy -d serial --precision f32"), 2,
              {"large.npy", "too large for f32"});
  folder.write("grid.csv", "1,2,3\n4,5,1e300\n");
  check_fails(run(folder, "sht analysis grid.csv --truncation 1 -d serial --precision f32 -o z.npy"), 2,
              {"grid.csv", "too large for f32"});
  CHECK(load<float>(folder / "infinite.npy").read()[1] == std::numeric_limits<float>::infinity());
  check_refuses<InputError>([&] { load<Half>(folder.write("a.csv", "70000")); }, {"does not fit f16"});

  npy_of("whole.npy", "1\n70000\n", DType::i64);
  check_refuses<InputError>([&] { load<Half>(folder / "whole.npy"); }, {"too large for f16"});
  check_fails(run(folder, "saxpy whole.npy whole.npy -d serial --alpha 9007199254740993 -o z.npy"), 2,
              {"2^53"});
  const Outcome product = run(folder, "matmul whole.npy whole.npy -d serial --precision f32 -o z.npy");
  CHECK(product.status == 0);
  CHECK_FALSE(core::contains(product.errors, "f64"));

  folder.write("stamps.csv", "1700000000000000000\n1700000000000000001\n");
  check_fails(run(folder, "sort stamps.csv -d serial -o z.csv"), 0,
              {"stamps.csv:2:", "loses its last digits"});

  folder.write("far.csv", "3e30\n1e30\n");
  folder.write("origin.csv", "0\n");
  const std::string knn = "knn far.csv origin.csv -d serial -k 1 -o nearest.csv";
  check_fails(run(folder, knn + " --precision f32"), 2, {"row 0", "overflow f32"});
  REQUIRE(run(folder, knn).status == 0);
  CHECK(contents_of(folder / "nearest.csv") == "1\n");
}

}  // namespace
}  // namespace polykern::test
