#include <cmath>
#include <polykern/error.hpp>
#include <random>

#include "host/io/formats.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/system.hpp"
#include "tests/support/zip.hpp"

namespace polykern::test {
namespace {

using namespace std::string_literals;

struct Loaded {
  Shape shape;
  std::vector<double> values;
  std::string notices;
};

Loaded load_text(std::string_view text, std::string_view name = "a.csv") {
  const TemporaryFolder folder;
  std::string notices;
  const auto array = load<double>(folder.write(name, text),
                                  {.on_notice = [&](std::string_view notice) { notices += notice; }});
  const auto values = array.read();
  return {array.shape(), {values.begin(), values.end()}, notices};
}

std::string utf16(std::u16string_view text, bool little) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += {static_cast<char>(little ? unit : unit >> 8), static_cast<char>(little ? unit >> 8 : unit)};
  }
  return bytes;
}

void check_is_the_table(const Loaded& loaded) {
  CHECK(loaded.shape == Shape{2, 2});
  CHECK(loaded.values == std::vector{1.5, -2.0, 30.0, 0.25});
}

TEST_CASE("a pipe is refused, since opening it a second time would wait for ever") {
  if (skip_on_windows("links or devices in the file system")) return;
  const TemporaryFolder folder;
  REQUIRE(make_pipe(folder / "a.csv"));
  check_refuses<InputError>([&] { load(folder / "a.csv"); }, {"a.csv", "pipe"});
}

TEST_CASE("one table, saved in many ways") {
  for (const std::string& text :
       {"1.5,-2\n30,0.25\n"s, "1.5,-2\r\n30,.25"s, "1.5,-2\r30,0.25\r\x1a"s,
        "\xef\xbb\xbf"s + "1.5, -2\n30 ,0.25", "1,5;-2\n30;0,25"s, "1.5;-2;\n30;0.25;\n"s,
        "1,5\t-2\n30\t0,25"s, "  1.5   -2 \n\n 30\t0.25\n"s, "1,5 -2\n30 0,25"s,
        "\"1,5\",\"-2\"\n\"30\",\"0,25\""s, "+1.5,\u22122,,\n3E+1,2.5D-1,,"s, "1.5|-2\n30|0.25"s,
        ",1.5,-2\n,30,0.25"s, "1.5,\t-2\n30,\t0.25\u00a0"s, "sep=;\n1,5;-2\n30;0,25"s,
        utf16(u"\ufeff1.5\t\u22122\r\n30\t0.25\r\n", true), utf16(u"\ufeff1.5,-2\n30,0.25", false),
        utf16(u"1.5,-2\n30,0.25", true)}) {
    CAPTURE(text);
    const Loaded loaded = load_text(text);
    check_is_the_table(loaded);
    CHECK(loaded.notices.empty());
  }
}

TEST_CASE("titles, headers and comments are skipped and reported") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"x1,x2\n", "a.csv:1: skipped the header \"x1,x2\""},
      {"2024 results; final,\n\nx,y\n", "a.csv:1: skipped the title"},
      {"x,y\n-,kg\n", "a.csv:2: skipped the header"},
      {"Exported,2024-01-05\nx,y\n", "a.csv:2: skipped the header"},
      {"\"mass,\n(kg)\",\"the \"\"y\"\"\"\n", "a.csv:1: skipped the header"},
      {"Gr\xf6\xdf"
       "e,y\n",
       "\"Gr??e,y\""},
      {"# 5\" by \"6\n", "skipped 1 line starting with #"}};
  for (const auto& [above, notice] : cases) {
    const Loaded loaded = load_text(std::string(above) + "1.5,-2\n30,0.25\n");
    check_is_the_table(loaded);
    check_mentions(loaded.notices, {notice});
  }
}

TEST_CASE("a row of empty cells is skipped with a notice of its line") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"1.5,-2\n,\n30,0.25", "a.csv:2: skipped a row of empty cells;"},
      {"x,y\n,\n1.5,-2\n30,0.25", "a.csv:2: skipped a row"},
      {"1.5;-2;\n30;0.25;\n;;\n;;\n", "a.csv:3: skipped a row of empty cells, and 1 more"},
      {"1.5\t-2\n\t\n30\t0.25", "a.csv:2: skipped a row"},
      {"1.5 -2\n\"\" \"\"\n30 0.25", "a.csv:2: skipped a row"}};
  for (const auto& [text, notice] : cases) {
    const Loaded loaded = load_text(text);
    check_is_the_table(loaded);
    check_mentions(loaded.notices, {notice});
  }
  check_mentions(load_text("1\n\n3\n").notices, {"a.csv:2: skipped a row"});
  CHECK(load_text("\n1\n3\n\n").notices.empty());
}

TEST_CASE("the index that pandas and R write is left out, with a notice") {
  for (const std::string_view text :
       {",0,1\n0,1.5,-2\n1,30,0.25\n", ",a,b\n0,1.5,-2\n1,30,0.25", "\t0\t1\n0\t1.5\t-2\n1\t30\t0.25",
        ";0;1\r\n0;1,5;-2\r\n1;30;0,25", "title\n,0,1\n0,1.5,-2\n1,30,0.25",
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 30 0.25", "\"a\" \"b\"\n\"7\" 1.5 -2\n\"3\" 30 0.25",
        "\"\",\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",30,0.25"}) {
    CAPTURE(std::string(text));
    const Loaded loaded = load_text(text);
    check_is_the_table(loaded);
    check_mentions(loaded.notices, {"skipped the header", "skipped the first column"});
  }
  for (const std::string_view text :
       {",0\n0,5\n1,7", "\t0\n0\t5\n1\t7", ",x\n0,5\n1,7", "\"x\"\n\"1\" 5\n\"2\" 7"})
    CHECK(load_text(text).values == std::vector{5.0, 7.0});
}

TEST_CASE("a first column that counts is data under a name or a title") {
  for (const std::string_view above : {"n,a,b\n", "Results\n", ""})
    CHECK(load_text(std::string(above) + "1,5,6\n2,7,8").shape == Shape{2, 3});
  CHECK(load_text("Results, final\n4,5,6\n2,7,8").shape == Shape{2, 3});
  CHECK(load_text(",0,1\n,2,3").shape == Shape{2, 2});
  for (const char* text : {"my data\n1 5 6\n2 7 8", "Berlin, 2020\n1,5,6\n2,7,8", "a\tb\n0\t5\t6\n1\t7\t8"}) {
    const Loaded doubtful = load_text(text);
    CHECK(doubtful.shape == Shape{2, 3});
    check_mentions(doubtful.notices, {"was read as data"});
  }
  CHECK(load_text("Station, means\n1,5.5,6.1").shape == Shape{3});
}

TEST_CASE("a first row that may be pandas' column numbers is data, with a notice") {
  for (const char* text : {"0,1,2\n5.5,6.5,1.0", "0\n5.5\n7.5"})
    check_mentions(load_text(text).notices, {"a.csv:1:", "header=False"});
  CHECK(load_text("0,1,2\n3,4,5").notices.empty());
}

TEST_CASE("missing values at the end of a row are named as such") {
  check_refuses<InputError>([] { load_text(",a,b\n0,5,6\n1,,\n2,7,8"); }, {"a.csv:3", "column 2 is empty"});
}

TEST_CASE("a table may be packed by gzip") {
  check_is_the_table(load_text(deflated("1.5,-2\n30,0.25", 31), "a.csv.gz"));
  check_refuses<InputError>([] { load_text(deflated("1", 31), "a.npy.gz"); }, {".gz"});
}

TEST_CASE("a whole number that a floating type rounds gets a notice") {
  const TemporaryFolder folder;
  const auto notices_of = [&](const std::filesystem::path& path, DType type) {
    std::string notices;
    load(path, {type, [&](std::string_view notice) { notices += notice; }});
    return notices;
  };
  const std::tuple<DType, std::string_view, std::string_view> cases[] = {
      {DType::f16, "2048", "2049"},
      {DType::f32, "16777216", "-16777217"},
      {DType::c64, "16777216", "16777217"},
      {DType::f64, "9007199254740992", "9007199254740993"},
      {DType::f64, "-9223372036854775808", "9223372036854775807"}};
  for (const auto& [type, kept, rounded] : cases) {
    for (const std::string_view number : {kept, rounded}) {
      CAPTURE(std::string(number));
      save(folder / "a.npy", load<std::int64_t>(folder.write("a.csv", number)));
      for (const char* name : {"a.csv", "a.npy"})
        CHECK((notices_of(folder / name, type).find("last digits") != std::string::npos) ==
              (number == rounded));
    }
  }
  check_mentions(load_text("100000000000000000001").notices, {"last digits"});
  CHECK(load_text("100000000000000000000").notices.empty());
}

TEST_CASE("one row or column has one dimension, unless a table is asked for") {
  CHECK(load_text("1\n2\n3\n").shape == Shape{3});
  CHECK(load_text("1 2 3").shape == Shape{3});
  CHECK(load_text("1,5\n2\n", "a.TSV").values == std::vector{1.5, 2.0});
  CHECK(load_text("sep=;\n1,5\n2\n").values == std::vector{1.5, 2.0});
  check_mentions(load_text("1,5\n2,5\n").notices, {"two columns"});
  const TemporaryFolder folder;
  CHECK(io::load_table(folder.write("a.txt", "1 2 3")).shape() == Shape{1, 3});
}

TEST_CASE("text holds numbers that are not finite, or too small to tell from zero") {
  const std::vector values = load_text("NaN,-inf,Infinity,1e-999").values;
  CHECK(std::isnan(values.at(0)));
  CHECK(std::vector(values.begin() + 1, values.end()) == std::vector<double>{-INFINITY, INFINITY, 0});
}

TEST_CASE("bad or ambiguous text is refused with its line and the cause") {
  const std::string_view cases[][3] = {{"", "a.csv", "no numbers"},
                                       {"x,y\n", ":1:", "only numbers"},
                                       {"1,2\n\n3,x\n", ":3:", "column 2 holds \"x\""},
                                       {"1,2,3\n4,,6\n", ":2:", "column 2 is empty"},
                                       {"1,2,3\n4,5\n", ":2:", "2 values, but line 1 has 3"},
                                       {"1,2\nTotal\n", ":2:", "\"Total\""},
                                       {"1,2,\n,3,4\n", ":2:", "column 1 is empty"},
                                       {"1\n1e999\n", ":2:", "does not fit f64"},
                                       {"1\n#N/A\n", ":2:", "missing value"},
                                       {"1,\"2\n3,4\n", ":1:", "never closed"},
                                       {"1;2\n1.234,5;2\n", ":2:", "thousands"},
                                       {"1,5;2\n2.5;2\n", ":2:", "different decimal marks"},
                                       {"1.234;2\n5.678;2\n", ":1:", "thousands"},
                                       {"\"1,234\",2\n", ":1:", "thousands"},
                                       {"1,5\n2,05\n", ":2:", "one number or two"},
                                       {"length\n1,5\n2,5\n", ":2:", "one number or two"},
                                       {"1,5\n2\n", ":2:", "decimal commas"},
                                       {",a,b\n0,1.5,2\n2,3,4\n", ":1:", "row labels"},
                                       {",0,1\n7,1.5,2\n", ":1:", "row labels"},
                                       {",5,6\n1,7,8\n", ":1:", "column 1 is empty"},
                                       {"1\n\"\"\n3", ":2:", "column 1 is empty"},
                                       {"x\n\"\"\n3", ":2:", "column 1 is empty"},
                                       {"1\r\n\"\"\r\n", ":2:", "column 1 is empty"},
                                       {{"1,2\n\0\0\0", 7}, ":2:", "binary"}};
  for (const auto& entry : cases)
    check_refuses<InputError>([&] { load_text(entry[0]); }, {"a.csv", entry[1], entry[2]});
}

TEST_CASE("a hundred titles, or lines in a quote, are read, and one more is refused by name") {
  std::string titles;
  for (int row = 0; row < 100; ++row) titles += "title\n";
  CHECK(load_text(titles + "1\n").values == std::vector{1.0});
  check_refuses<InputError>([&] { load_text(titles + "title\n1\n"); }, {"at most 100"});
  CHECK(load_text('"' + titles.substr(6) + "x\"\n1\n").values == std::vector{1.0});
  check_refuses<InputError>([&] { load_text('"' + titles + "x\"\n1\n"); }, {"within 100 lines"});
}

TEST_CASE("a row of empty cells is blank, and never a table with no column") {
  CHECK(load_text("x\n| |\xc2\xa0|\n1\n;\xc2\xa0;\n2\n").values == std::vector{1.0, 2.0});
  check_refuses<InputError>([] { load_text("title\n| |\xc2\xa0|"); }, {"numbers"});
  check_refuses<InputError>([] { load_text("sep=:\n:::"); }, {"no numbers"});
}

TEST_CASE("a mistyped first row is not taken for a header") {
  for (const std::string_view text : {"1,2x,3\n4,5,6", "oops,2,3\n4,5,6", "one,two,3\n4,5,6", "1O\n2",
                                      "about 1.5\n2", "\uff11\n2", "O.5\n2", "l2\n2", "1.2.3\n2", "x1.5\n2",
                                      "12 kg\n2", "NA\n2", "#DIV/0!\n2", "NA,NA\n1,2", "--1\n2"}) {
    CAPTURE(std::string(text));
    check_refuses<InputError>([&] { load_text(text); }, {"a.csv:1:"});
  }
}

TEST_CASE("every real type comes back from text bit for bit") {
  const TemporaryFolder folder;
  std::minstd_rand random(1);
  for (int type = 0; type <= static_cast<int>(DType::f64); ++type) {
    const AnyArray array(static_cast<DType>(type), {3000, 3});
    // With bits 3 and 4 of every byte never both set, no exponent is all ones, so nothing is NaN.
    for (std::byte& byte : array.write_bytes())
      byte = static_cast<std::byte>(random() >> 8 & (random() & 256 ? 0xef : 0xf7));
    for (const std::string_view name : {"a.csv", "a.tsv", "a.txt"}) {
      save(folder / name, array);
      const AnyArray back = load(folder / name, {.type = array.dtype()});
      CHECK(back.shape() == array.shape());
      CHECK(std::ranges::equal(back.read_bytes(), array.read_bytes()));
    }
  }
  CHECK(load<int>(folder.write("a.csv", "3.0,1e3")).read()[1] == 1000);
  check_refuses<InputError>([&] { load<int>(folder.write("a.csv", "1\n2.5")); }, {":2:", "does not fit i32"});
  check_refuses<InputError>([&] { load<unsigned>(folder.write("a.csv", "-1")); },
                            {":1:", "does not fit u32"});
}

}  // namespace
}  // namespace polykern::test
