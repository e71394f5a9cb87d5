#include <polykern/polykern.hpp>

#include "host/io/life_parts.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/png.hpp"
#include "tests/support/zip.hpp"

namespace polykern::test {
namespace {

std::string picture_of(const LifeBoard& board) {
  std::string picture;
  const auto words = board.words().read();
  for (std::size_t y = 0; y < board.height(); ++y, picture += '|') {
    for (std::size_t x = 0; x < board.width(); ++x)
      picture += (words[y * board.words().shape()[1] + x / 32] >> x % 32 & 1) != 0 ? 'O' : '.';
  }
  return picture;
}

LifePattern read(std::string_view text, std::size_t width = 0, std::size_t height = 0) {
  return load_life(TemporaryFolder().write("pattern.lif", text), width, height);
}

TEST_CASE("every spelling of a glider is centred alike") {
  for (const std::string_view text :
       {"#N Glider\r\nx = 3, y = 3, rule = B3/S23\r\nbob$2bo$\r\n#C between\r\n3o!\r\nx = 1, y = 1\r\no!",
        "\xef\xbb\xbf\r  x=0,y=0\r.A$2.A$3A", "x = 2, y = 1\nbo$2\nbo$3o! the end", "bo$2bo$3o!",
        "x = 3, y = 3\nbx$2by$2xz!", "bx$2bx$3x!",
        "#CXRLE Pos=-9999999999,5 Gen=99999999999\n#R -1 -1\nx = 3, y = 3\nbo$2bo$3o!",
        "!Name: Glider\n.O\n..O\nOOO\n\n", ".*. \n..*\n***", "#Life 1.06\n1 1\n0 -1\n1\t0\n-1 1\n0 1\n",
        "#Life 1.05\n#D Two blocks\n#N\n#P\n.*\n..*\n#P 0 2\n***\n", "#P -7 -7\n.*\n..*\n***\n"}) {
    CAPTURE(std::string(text));
    CHECK(picture_of(read(text, 6, 5).board) == "......|...O..|....O.|..OOO.|......|");
  }
  CHECK(picture_of(read("x = 1, y = 4\no3$o!", 1, 4).board) == "O|.|.|O|");
  CHECK(picture_of(read("O\n\nO", 1, 3).board) == "O|.|O|");
}

TEST_CASE("the middle cell of a pattern lies on that of the board, as in Golly") {
  CHECK(picture_of(read("x=1,y=1,rule=B/S0:P4,4\no!").board) == "....|....|..O.|....|");
  CHECK(picture_of(read("x=2,y=2,rule=B/S0:T5,3\n2o$o!").board) == ".OO..|.O...|.....|");
  const TemporaryFolder folder;
  save_life(folder / "cell.npy", read("o!", 1, 1));
  CHECK(picture_of(load_life(folder / "cell.npy", 4, 2).board) == "....|..O.|");
}

TEST_CASE("a rule or edges that the caller replaces may be any") {
  const TemporaryFolder folder;
  const auto named = folder.write("a.rle", "x = 1, y = 1, rule = LifeHistory:P3,1\no!");
  const io::LifeStrip pattern = io::load_life_strip(named, 0, 0, nullptr, {.rule = true});
  CHECK(picture_of(pattern.board) == ".O.|");
  CHECK(pattern.whole.edges == LifeEdges::dead);
  const auto bottle = folder.write("b.rle", "x = 1, y = 1, rule = B36/S23:K4*,4\no!");
  check_refuses<InputError>([&] { io::load_life_strip(bottle, 3, 1, nullptr, {.rule = true}); }, {"Klein"});
  CHECK(io::load_life_strip(bottle, 3, 1, nullptr, {.edges = true}).whole.rule->text() == "B36/S23");
}

TEST_CASE("a pattern may be packed by gzip") {
  const TemporaryFolder folder;
  const auto path = folder.write("a.rle.gz", deflated("x = 3, y = 1, rule = B3/S23:T3,1\nobo!", 31));
  CHECK(picture_of(load_life(path).board) == "O.O|");
}

TEST_CASE("rules are read in every order") {
  for (const char* text : {"B36/S23", "b36s23", "23/36", "S23/B36", "B63_S32"})
    CHECK(LifeRule::parse(text).text() == "B36/S23");
  CHECK(LifeRule::parse("/2").text() == "B2/S");
  CHECK(LifeRule::parse("B234").text() == "B234/S");
  CHECK(LifeRule::parse("s23").text() == "B/S23");
  check_refuses<InputError>([] { LifeRule::parse("234"); }, {"birth or survival"});
  CHECK(read("#r 23/36\nx = 1, y = 1\no!").rule->text() == "B36/S23");
  CHECK(read("#Life 1.05\n#R 23/36\n*").rule->text() == "B36/S23");
  const LifePattern bounded = read("#CXRLE Pos=-1,-1\nx = 1, y = 1, rule = B3/S23:p3,2\no!");
  CHECK(bounded.edges == LifeEdges::dead);
  CHECK(picture_of(bounded.board) == "O..|...|");
}

TEST_CASE("what cannot be run is refused by name") {
  for (const auto& [rule, name] :
       std::initializer_list<std::pair<std::string, std::string_view>>{{"LifeHistory", "LifeHistory"},
                                                                       {"23/3/11", "states"},
                                                                       {"B2/S34H", "hexagonal"},
                                                                       {"B2/S3V", "Neumann"},
                                                                       {"B2-a/S12", "non-totalistic"},
                                                                       {"B39/S23", "0 to 8"},
                                                                       {"B3/S23:T0,68", "unbounded"},
                                                                       {"B3/S23:T30+7,20", "shifted"},
                                                                       {"B3/S23:K4*,4", "Klein"},
                                                                       {"B3/S23:T99999,99999", "billion"}}) {
    const std::string text = "x = 1, y = 1, rule = " + rule + "\no!";
    check_refuses<InputError>([&] { read(text); }, {name});
  }
  check_refuses<InputError>([] { read("x = 4000000000, y = 1\no!"); }, {":1:", "4000000000"});
  check_refuses<InputError>([] { read("x = 1, y = 1\n99999999999999999999o!"); }, {":2:", "longest side"});
  check_refuses<InputError>([] { read("x = 0, y = 0\n999999999o999999999$o!"); }, {"999999999x1000000000"});
  check_refuses<InputError>([] { read("x = 3, y = 1\n3o!", 2, 2); }, {"3x1", "2x2"});
  check_refuses<InputError>([] { read("x = 3, y = 1\n2B!"); }, {"\"B\"", "two states"});
  check_refuses<InputError>([] { read("x = 3, y = 1\no12"); }, {"cut off"});
  check_refuses<InputError>([] { read("\x1b[2J\xff"); }, {"\"?[2J?\""});
  check_refuses<InputError>([] { read("x = 3, y = 1\n2xA!"); }, {"\"x\"", "two states"});
  check_refuses<InputError>([] { read("#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L 3A\n"); }, {"MCell"});
  check_refuses<InputError>([] { read(""); }, {"no pattern"});
}

TEST_CASE("saved boards come back as they were") {
  const TemporaryFolder folder;
  const LifePattern pattern{LifeBoard::random(70, 9, 3), LifeRule::parse("B36/S23"), LifeEdges::dead};
  std::fill_n(pattern.board.words().write().begin(), 6, 0);
  for (const char* name : {"a.rle", "a.NPY", "a.png"}) save_life(folder / name, pattern);
  const LifePattern again = load_life(folder / "a.rle");
  CHECK(picture_of(again.board) == picture_of(pattern.board));
  CHECK(again.rule == pattern.rule);
  CHECK(again.edges == pattern.edges);
  CHECK(picture_of(load_life(folder / "a.NPY").board) == picture_of(pattern.board));
  const auto cells = load(folder / "a.NPY").as<std::uint8_t>();
  CHECK(cells.shape() == Shape{9, 70});
  const Picture picture = read_png(folder / "a.png");
  for (std::size_t i = 0; i < cells.size(); ++i) CHECK(picture.rgb[3 * i] == 255 * cells.read()[i]);
  cells.write()[72] = 2;
  save(folder / "b.npy", cells);
  check_refuses<InputError>([&] { load_life(folder / "b.npy"); }, {"row 1, column 2"});
}

TEST_CASE("a strip has the board's rows, even where it wraps round more than once") {
  const TemporaryFolder folder;
  const LifeBoard board = LifeBoard::random(70, 9, 3);
  for (const char* name : {"a.rle", "a.npy"}) save_life(folder / name, {board});
  for (const io::LifeRows rows : {io::LifeRows{0, 1}, {4, 3}, {7, 5}, {8, 20}}) {
    const auto choose = [&](const io::LifeOutline&) { return rows; };
    std::string expected;
    for (std::size_t y = 0; y < rows.count; ++y)
      expected += picture_of(board).substr((rows.first + y) % 9 * 71, 71);
    CHECK(picture_of(io::random_life_strip(70, 9, 3, choose).board) == expected);
    for (const char* name : {"a.rle", "a.npy"})
      CHECK(picture_of(io::load_life_strip(folder / name, 0, 0, choose).board) == expected);
  }
}

TEST_CASE("a strip of a board that no machine could hold is quick to make") {
  constexpr std::size_t kSide = std::size_t{1} << 24;
  const auto last_rows = [](std::size_t count) {
    return [=](const io::LifeOutline& whole) { return io::LifeRows{whole.height - count, count}; };
  };
  const auto two = io::random_life_strip(kSide, kSide, 1, last_rows(2)).board.words().read();
  const auto one = io::random_life_strip(kSide, kSide, 1, last_rows(1)).board.words().read();
  CHECK(std::ranges::equal(one, two.subview(one.size(), one.size())));
  const TemporaryFolder folder;
  CHECK(io::load_life_strip(folder.write("a.rle", "o!"), kSide, kSide, last_rows(1)).board.height() == 1);
}

}  // namespace
}  // namespace polykern::test
