#include <fmt/format.h>

#include <limits>
#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "runtime/core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"
#include "tests/support/zip.hpp"

namespace polykern::test {
namespace {

TEST_CASE("when one output of a command cannot be written, the others stay as they were") {
  if (skip_on_windows("links or devices in the file system")) return;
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
  if (skip_on_windows("POSIX shell")) return;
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
  for (const char* precision : {" --precision f32", ""}) {
    REQUIRE(run(folder, knn + precision).status == 0);
    CHECK(contents_of(folder / "nearest.csv") == "1\n");
  }
}

// A folder whose commands run on `serial` with --verify, alone or on two ranks.
struct Verifying : TemporaryFolder {
  void npy(const std::string& name, std::string_view text, DType type) const {
    save(*this / (name + ".npy"),
         io::load_table(write(name + ".csv", "sep=,\n" + std::string(text)), {.type = type}));
  }

  // What the command wrote, and then whether it vouched for that.
  std::string result(const std::string& line, int ranks = 1) {
    std::vector<std::string> words = core::words(line + " -d serial --verify --json");
    words.insert(words.begin(), kPolykern);
    if (ranks > 1) {
      words.insert(words.begin(),
                   {"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", std::to_string(ranks)});
      words.emplace_back("--mpi");
    }
    write("out.csv", "");
    const Outcome outcome = run_program(words, path());
    REQUIRE_MESSAGE(outcome.status == 0, line, ": ", outcome.errors);
    notes = outcome.errors;
    return contents_of(*this / "out.csv") + json_text(outcome.json()["verified"]);
  }

  std::string notes;
};

void check_exact_neighbours(int ranks) {
  Verifying folder;
  const auto nearest = [&](std::string_view references, std::string_view queries, DType type, int k) {
    folder.npy("r", references, type);
    folder.npy("q", queries, type);
    return folder.result("knn r.npy q.npy -o out.csv --distances d.csv -k " + std::to_string(k), ranks);
  };
  CHECK(nearest("1700000000000000000\n1700000000000000100", "1700000000000000099", DType::i64, 1) ==
        "1\ntrue");
  CHECK(contents_of(folder / "d.csv") == "1\n");
  CHECK(nearest("2e-25\n1e-25", "0", DType::f32, 1) == "1\ntrue");
  // Large coordinates that lie close together need no second search, which a near tie far away does.
  CHECK(nearest("1700000000000000003\n1700000000000000001\n1700000000000000002", "1700000000000000000",
                DType::i64, 1) == "1\ntrue");
  CHECK_FALSE(core::contains(folder.notes, "searched again"));
  CHECK(nearest("100000000,1\n100000000,0", "0,0", DType::i64, 1) == "1\ntrue");
  check_mentions(folder.notes, {"searched again"});
  for (const char* references : {"r.csv", "r.npy"}) {
    const std::string of_text = folder.result(fmt::format("knn {} q.csv -k 1 -o out.csv", references), ranks);
    CHECK((ranks == 1 ? of_text == "1\ntrue" : of_text.ends_with("false")));
  }
  if (ranks > 1) return;
  CHECK(nearest("1700000000000000000\n1700000000000000100\n5", "1700000000000000099\n6", DType::i64, 2) ==
        "1,0\n2,0\ntrue");
  CHECK(nearest("18446744073709551615\n0\n18446744073709551613", "18446744073709551612", DType::u64, 3) ==
        "2,0,1\ntrue");
  CHECK(nearest("2000000000,2\n2000000000,1\n2000000000,0", "0,0", DType::i32, 1) == "2\ntrue");
  const std::string most = "9223372036854775807,";
  CHECK(nearest(most + most + "1\n" + most + most + "0", "-" + most + "-" + most + "0", DType::i64, 1) ==
        "1\ntrue");
}

TEST_CASE("the neighbours of integers and of tiny numbers are exact") { check_exact_neighbours(1); }

TEST_CASE("ranks find exact neighbours too, and say when a product of integers may be rounded") {
  if (!std::filesystem::exists(POLYKERN_BINARY_DIR "/modules/polykern-mpi.so"))
    return skip("built without MPI");
  check_exact_neighbours(2);
  Verifying folder;
  folder.npy("a", "1\n94906267", DType::i64);
  folder.npy("b", "94906267", DType::i64);
  CHECK(folder.result("matmul a.npy b.npy -o out.csv", 2).ends_with("false"));
  check_mentions(folder.notes, {"last digits"});
}

TEST_CASE("a product of integers is exact, or says that it is not") {
  Verifying folder;
  for (const DType type : {DType::i32, DType::i64, DType::u64}) {
    folder.npy("a", "94906267", type);
    CHECK(folder.result("matmul a.npy a.npy -o out.csv") == "9007199515875289\ntrue");
  }
  CHECK(folder.result("matmul a.csv a.csv -o out.csv --alpha -3 --add a.csv --beta 2") ==
        "-27021598357813333\ntrue");
  CHECK(folder.result("matmul a.npy a.npy -o out.csv --precision f64") == "9007199515875288\ntrue");
  CHECK(folder.result("matmul a.npy a.npy -o out.csv --alpha 4096").ends_with("false"));
  check_mentions(folder.notes, {"too large for i64", "last digits"});
  CHECK(folder.result("matmul a.npy a.npy -o out.csv --alpha 0.5").ends_with("false"));

  // The terms are far beyond 64 bits, and cancel.
  folder.npy("a", "4611686018427387905,4611686018427387904\n0,1", DType::i64);
  folder.npy("b", "1099511627777,-1099511627777\n1,-1", DType::i64);
  CHECK(folder.result("matmul a.npy b.npy --transpose-b -o out.csv") ==
        "1099511627777,1\n-1099511627777,-1\ntrue");
  folder.result("matmul a.npy b.npy --transpose-b -o c.npy");
  CHECK(load(folder / "c.npy").dtype() == DType::f64);
}

TEST_CASE("--verify does not vouch for whole numbers that lost digits unasked") {
  Verifying folder;
  folder.npy("stamp", "1700000000000000001", DType::i64);
  folder.npy("real", "0", DType::f64);
  folder.npy("root", "94906267", DType::i64);
  for (const char* line :
       {"add stamp.npy real.npy -o out.csv", "saxpy stamp.npy stamp.npy --alpha 0.5 -o out.csv",
        "dot root.csv root.csv", "saxpy root.csv root.csv --alpha 94906268 -o out.csv",
        "sort stamp.csv -o out.csv", "knn stamp.npy real.npy -k 1 -o out.csv"}) {
    CAPTURE(std::string(line));
    CHECK(folder.result(line).ends_with("false"));
    check_mentions(folder.notes, {"last digits", "--verify: right only to"});
  }
  for (const char* line :
       {"dot root.npy root.npy", "reduce sum root.csv", "reduce max stamp.npy --precision f64"})
    CHECK(folder.result(line) == "true");
}

TEST_CASE("a transform of NaNs is not called verified, and one of denormals is") {
  Verifying folder;
  const auto result = [&](const std::string& value, DType real, DType complex) {
    folder.npy("grid", fmt::format("{0},{0},{0},{0}\n{0},0,0,{0}", value), real);
    folder.npy("waves", fmt::format("{0},{0},{0}", value), complex);
    return folder.result("sht synthesis waves.npy -o x.npy") +
           folder.result("sht analysis grid.npy --truncation 1 -o x.npy");
  };
  CHECK(result("1e-42", DType::f32, DType::c64) == "truetrue");
  CHECK(result("1e-320", DType::f64, DType::c128) == "truetrue");
  CHECK(result("nan", DType::f64, DType::c128) == "falsefalse");
  check_mentions(folder.notes, {"nothing could be checked"});
}

TEST_CASE("with alpha 0, matmul never reads its operands, and saxpy does") {
  Verifying folder;
  folder.write("nan.csv", "nan");
  folder.write("c.csv", "2.5");
  CHECK(folder.result("matmul nan.csv nan.csv --alpha 0 --add c.csv -o out.csv") == "2.5\ntrue");
  CHECK(folder.result("saxpy nan.csv c.csv --alpha 0 -o out.csv") == "nan\ntrue");
}

}  // namespace
}  // namespace polykern::test
