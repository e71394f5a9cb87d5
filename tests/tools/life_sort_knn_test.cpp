#include <polykern/io.hpp>

#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

TEST_CASE("polykern life goes on from the board that it saved") {
  const TemporaryFolder folder;
  REQUIRE(run(folder, "life -d openmp --size 256 --generations 1000 --verify -o a.rle").status == 0);
  CHECK(run(folder, "life a.rle -d openmp --generations 24 --json").json()["population"].number() == 3281);
  check_fails(run(folder, "life a.rle -d openmp --size 100"), 2, {"256x256", "100x100"});
  check_fails(run(folder, "life --rule B2/S34H"), 2, {"hexagonal"});
  folder.write("named.rle", "x = 3, y = 1, rule = LifeHistory\n3o!");
  CHECK(run(folder, "life named.rle -d serial --size 8 --rule B3/S23").output.starts_with("population 3\n"));
  check_fails(run(folder, "life --precision f64"), 2, {"--precision"});
  check_fails(run(folder, "life --size 268435457x1 --generations 1e15 -o wide.png"), 2, {"268435456 pixels"});
}

TEST_CASE("polykern sort saves keys and indices") {
  const TemporaryFolder folder;
  folder.write("keys.csv", "2.5\n-1.5\n2.5\n0.5\n");
  REQUIRE(run(folder, "sort keys.csv -d openmp -o sorted.csv --indices order.csv --verify").status == 0);
  CHECK(contents_of(folder / "sorted.csv") == "-1.5\n0.5\n2.5\n2.5\n");
  CHECK(contents_of(folder / "order.csv") == "1\n3\n0\n2\n");
  check_fails(run(folder, "sort keys.csv -o a.npy --indices ./a.npy"), 2, {"--indices", "same file"});
}

TEST_CASE("polykern sort takes narrow keys, and descends") {
  const TemporaryFolder folder;
  folder.write("keys.txt", "3\n-128\n127\n3\n");
  for (const std::string type : {"i8", "i16", "f16"}) {
    REQUIRE(run(folder, "sort keys.txt -d openmp -o up.npy --verify --precision " + type).status == 0);
    CHECK(name_of(load(folder / "up.npy").dtype()) == type);
    REQUIRE(
        run(folder, "sort up.npy -d openmp --descending -o down.txt --indices order.txt --verify").status ==
        0);
    CHECK(contents_of(folder / "down.txt") == "127\n3\n3\n-128\n");
    CHECK(contents_of(folder / "order.txt") == "3\n1\n2\n0\n");
  }
  check_fails(run(folder, "sort keys.txt -o up.npy --precision u8"), 2, {"keys.txt:2", "does not fit u8"});
  CHECK(run(folder,
            "bench sort -d openmp --size 999 --seconds 0.001 --precision u8,f16 --indices no,yes "
            "--descending yes --order random,sorted")
            .status == 0);
}

TEST_CASE("polykern knn saves indices and distances") {
  const TemporaryFolder folder;
  folder.write("references.csv", "9,9\n1.5,2\n0,0.5\n");
  folder.write("query.csv", "0,0\n");
  REQUIRE(
      run(folder, "knn references.csv query.csv -d openmp -k 2 -o i.csv --distances d.csv --verify").status ==
      0);
  CHECK(contents_of(folder / "i.csv") == "2,1\n");
  CHECK(contents_of(folder / "d.csv") == "0.5,2.5\n");
  check_fails(run(folder, "knn references.csv query.csv -d openmp -k 4 -o i.csv"), 2, {"k is 4", "3"});
}

TEST_CASE("polykern knn puts the most similar first") {
  const TemporaryFolder folder;
  folder.write("references.csv", "1,0\n10,10\n-4,1\n");
  folder.write("query.csv", "2,0\n");
  const std::string knn = "knn references.csv query.csv -k 3 -o i.csv --verify --metric ";
  for (const auto& [metric, order] :
       {std::pair("euclidean", "0,2,1\n"), {"cosine", "0,1,2\n"}, {"dot", "1,0,2\n"}}) {
    CHECK(run(folder, knn + metric + " --json").json()["metric"].text() == metric);
    CHECK(contents_of(folder / "i.csv") == order);
  }
  check_fails(run(folder, knn + "dot -d opencl --variant gpu"), 3, {"euclidean", "256"});
  check_fails(run(folder, knn + "manhattan"), 2, {"manhattan", "cosine"});
}

TEST_CASE("knn's filter settles random points, and not equal ones") {
  const TemporaryFolder folder;
  const std::string bench =
      "bench knn -d opencl --variant tensor --size 3000 --queries 70 --dimensions 40 --seconds 0.001 -vv ";
  for (const char* metric : {"euclidean", "cosine", "dot"})
    check_mentions(run(folder, bench + "--metric " + metric).errors, {"left 0 of 70 queries in doubt"});
  check_mentions(run(folder, bench + "--order equal").errors, {"left 70 of 70 queries in doubt"});
}

TEST_CASE("a device that cuts loops short refuses work that it would get wrong") {
  const Environment mesa{{"RUSTICL_ENABLE", "llvmpipe"}, {"LP_CL", "1"}};
  if (run_polykern({"devices"}, ".", mesa).output.find("llvmpipe") == std::string::npos)
    return skip("Mesa's software device is not installed");
  check_fails(
      run_polykern({"bench", "knn", "-d", "llvmpipe", "--size", "20000", "--queries", "16"}, ".", mesa), 3,
      {"65,535 iterations"});
  check_fails(
      run_polykern({"bench", "sort", "-d", "llvmpipe", "--size", "1e6", "--variant", "cpu"}, ".", mesa), 3,
      {"65,535 iterations"});
  check_fails(
      run_polykern({"bench", "life", "-d", "llvmpipe", "--size", "64", "--variant", "cpu"}, ".", mesa), 3,
      {"65,535 iterations"});
  check_fails(
      run_polykern({"bench", "sht", "-d", "llvmpipe", "--size", "511", "--levels", "1", "--precision", "f32"},
                   ".", mesa),
      3, {"65,535 iterations"});
}

}  // namespace
}  // namespace polykern::test
