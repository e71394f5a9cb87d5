#include <polykern/polykern.hpp>

#include "host/workloads/random.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/process.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/memory.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

using Words = std::vector<std::string>;

const bool kHasMpi = std::filesystem::exists(POLYKERN_BINARY_DIR "/modules/polykern-mpi.so") &&
                     !os::find_program("mpirun").empty();

Words with_mpirun(int ranks, Words words) {
  words.insert(words.begin(), {"timeout", "120", "mpirun", "--allow-run-as-root", "--oversubscribe",
                               "--bind-to", "none", "-n", std::to_string(ranks), kPolykern});
  words.emplace_back("--mpi");
  return words;
}

Outcome on_ranks(int ranks, Words words, const TemporaryFolder& folder, const Environment& environment = {}) {
  return run_program(with_mpirun(ranks, std::move(words)), folder.path(), environment);
}

// The output must be, byte for byte, what one process writes.
void check_like_one_process(Words words, const std::string& file, const TemporaryFolder& folder,
                            std::initializer_list<int> rank_counts = {3}) {
  INFO(words[0], " ", words[1], " to ", file);
  words.insert(words.end(), {"-o", file, "-d", "openmp", "--verify", "--json"});
  REQUIRE(run_polykern(words, folder.path()).status == 0);
  const std::string expected = contents_of(folder / file);
  for (const int ranks : rank_counts) {
    std::filesystem::remove(folder / file);
    const Outcome outcome = on_ranks(ranks, words, folder);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    CHECK((contents_of(folder / file) == expected));
    double done = 0;
    const JsonValue json = outcome.json();
    for (const JsonValue& share : json["shares"].list()) done += share["fraction"].number();
    CHECK(json["shares"].list().size() == static_cast<std::size_t>(ranks));
    CHECK(done == doctest::Approx(1));
  }
}

// Small whole numbers, whose products are exact in any order.
void save_integers(const std::filesystem::path& path, const Shape& shape) {
  save(path, random_array(DType::i8, shape, shape.back()).converted(DType::f64));
}

}  // namespace

TEST_CASE("ranks give what one process gives, at sizes that do not divide") {
  if (!kHasMpi) return skip("built without MPI");
  const TemporaryFolder folder;
  save_integers(folder / "tall.npy", {37, 11});
  save_integers(folder / "small.npy", {11, 5});
  save_integers(folder / "wide.npy", {5, 101});
  save_integers(folder / "batch.npy", {2, 7, 11});
  save_integers(folder / "queries.npy", {4, 11});
  folder.write("glider.rle", "x = 3, y = 3\nbob$2bo$3o!");
  check_like_one_process({"fractal", "julia", "--size", "101x67"}, "f.npy", folder, {1, 2, 3});
  check_like_one_process({"fractal", "--center", "0,1", "--span", "1e-30", "--smooth", "--size", "41x27"},
                         "f.npy", folder, {2});
  check_like_one_process({"life", "--size", "70x211", "--generations", "31"}, "l.npy", folder, {1, 2, 3});
  check_like_one_process({"life", "glider.rle", "--size", "9x7", "--generations", "9", "--edges", "dead"},
                         "l.rle", folder);
  check_like_one_process({"life", "l.npy", "--size", "99x300", "--generations", "5"}, "l.rle", folder, {2});
  check_like_one_process({"life", "--size", "5x1", "--generations", "3"}, "l.rle", folder, {1});
  check_like_one_process({"matmul", "tall.npy", "small.npy"}, "c.npy", folder, {2, 3});
  check_like_one_process({"matmul", "small.npy", "wide.npy"}, "c.npy", folder);
  check_like_one_process({"matmul", "wide.npy", "small.npy", "--transpose-a", "--transpose-b"}, "c.csv",
                         folder);
  check_like_one_process({"matmul", "batch.npy", "small.npy"}, "c.npy", folder);
  check_like_one_process({"knn", "tall.npy", "queries.npy", "-k", "20"}, "i.npy", folder, {2, 3});
  check_like_one_process({"knn", "tall.npy", "queries.npy", "-k", "20", "--metric", "cosine"}, "i.npy",
                         folder, {2});
  save(folder / "levels.npy", random_array(DType::c128, {5, 21}, 1));
  save(folder / "level.npy", random_array(DType::c128, {21}, 1));
  check_like_one_process({"sht", "synthesis", "levels.npy"}, "g.npy", folder);
  check_like_one_process({"sht", "synthesis", "level.npy"}, "g.npy", folder, {2});
  CHECK(on_ranks(2, {"devices", "--json"}, folder).json()["devices"].list().back()["rank"].number() == 1);
}

TEST_CASE("no rank holds a whole Life board, whether it is made, loaded, verified or saved") {
  if (!kHasMpi) return skip("built without MPI");
  if (kSanitized) return skip("a sanitizer holds on to freed memory");
  const TemporaryFolder folder;
  const auto largest_peak = [&](const std::string& arguments) {
    Words words = with_mpirun(8, core::words("life -d openmp --generations 1 --verify " + arguments));
    // Each rank is measured apart from mpirun, which takes more than any of them.
    words.insert(std::ranges::find(words, kPolykern), POLYKERN_BINARY_DIR "/polykern-peak-memory");
    const Outcome outcome = run_program(words, folder.path());
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    const Words peaks = core::words(outcome.output);
    REQUIRE(peaks.size() == 8);
    std::size_t largest = 0;
    for (const std::string& peak : peaks) largest = std::max<std::size_t>(largest, std::stoull(peak));
    return largest;
  };
  constexpr std::size_t kBoardBytes = std::size_t{16384} * 16384 / 8;
  const std::size_t idle = largest_peak("--size 64 -o small.png");
  // The first rule leaves few cells, and so a short file. The second keeps them.
  for (const char* arguments :
       {"--size 16384 --rule B/S8 -o a.rle", "a.rle --rule B/S012345678 -o b.npy", "b.npy -o c.png"}) {
    INFO(std::string(arguments));
    const std::size_t peak = largest_peak(arguments);
    CHECK(peak > idle + kBoardBytes / 8);
    CHECK(peak < idle + kBoardBytes * 3 / 4);
  }
}

TEST_CASE("a failing rank ends the job with one message, and no file") {
  if (!kHasMpi) return skip("built without MPI");
  const TemporaryFolder folder;
  const auto check_one_message = [&](const Outcome& outcome, int status, std::string_view part) {
    check_fails(outcome, status, {part});
    CHECK(outcome.errors.find("polykern: error") == outcome.errors.rfind("polykern: error"));
    CHECK(std::filesystem::is_empty(folder.path()));
  };
  check_one_message(on_ranks(3, {"fractal", "-d", "openmp,abacus", "-o", "f.png"}, folder), 3,
                    "rank 1: no device");
  check_one_message(on_ranks(3, {"matmul", "none.npy", "none.npy", "-o", "c.npy"}, folder), 2, "none.npy");
  // The message is too long to be sent ahead, and the root never receives it.
  const Environment deaf{{"LD_PRELOAD", POLYKERN_BINARY_DIR "/fakes/polykern-fake-deaf-mpi.so"},
                         {"ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0"},
                         {"OMPI_MCA_btl_vader_eager_limit", "256"},
                         {"OMPI_MCA_btl_sm_eager_limit", "256"}};
  check_fails(on_ranks(2, {"fractal", "-d", "openmp,abacus", "-o", "f.png"}, folder, deaf), 3,
              {"rank 1: no device"});
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace polykern::test
