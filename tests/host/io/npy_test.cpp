#include "host/io/npy.hpp"

#include <fmt/format.h>

#include <numeric>
#include <polykern/error.hpp>
#include <polykern/io.hpp>

#include "host/io/outputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

using namespace std::string_literals;

std::string npy(std::string_view dictionary, std::string_view data, char version = 1) {
  std::string bytes = "\x93NUMPY"s + version + '\0' + static_cast<char>(dictionary.size() + 1);
  return bytes.append(version == 1 ? 1 : 3, '\0').append(dictionary).append("\n").append(data);
}

std::string npy_of(std::string_view descr, std::string_view shape, std::string_view data,
                   bool fortran = false) {
  return npy(fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", descr,
                         fortran ? "True" : "False", shape),
             data);
}

TEST_CASE(".npy is written byte for byte as numpy does") {
  const TemporaryFolder folder;
  save(folder / "a.NPY", Array<std::uint16_t>::copy_of(std::vector<std::uint16_t>{1, 258}));
  std::string expected = "\x93NUMPY\x01\0\x76\0{'descr': '<u2', 'fortran_order': False, 'shape': (2,), }"s;
  expected.resize(127, ' ');
  CHECK(contents_of(folder / "a.NPY") == expected + "\n\x01\0\x02\x01"s);
}

TEST_CASE("every type and shape comes back from .npy") {
  const TemporaryFolder folder;
  for (int type = 0; type < static_cast<int>(DType::opaque); ++type) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0}, Shape{7, 1}, Shape{2, 3, 5}}) {
      const AnyArray array(static_cast<DType>(type), shape);
      int next = 0;
      for (std::byte& byte : array.write_bytes()) byte = static_cast<std::byte>(next += 37);
      save(folder / "a.npy", array);
      const AnyArray back = load(folder / "a.npy");
      CHECK(back.dtype() == array.dtype());
      CHECK(back.shape() == shape);
      CHECK(std::ranges::equal(back.read_bytes(), array.read_bytes()));
    }
  }
}

TEST_CASE("headers of other versions and writers are read") {
  const TemporaryFolder folder;
  for (const std::string& bytes :
       {npy(R"({"shape":(2L,),"fortran_order":True,"descr":"|b1"})", "\x01\0"s),
        npy("{'descr': '|u1', 'fortran_order': False, 'shape': (2,)}", "\x01\0"s, 2),
        npy("{'descr': 'u1', 'fortran_order': False, 'shape': (2,), }  ", "\x01\0"s, 3)}) {
    CHECK(
        std::ranges::equal(load(folder.write("a.npy", bytes)).as<std::uint8_t>().read(), std::vector{1, 0}));
  }
  const auto path = folder.write("a.npy", npy_of("'>c8'", "()", "\x3f\x80\0\0\x40\0\0\0"s));
  CHECK(load<std::complex<float>>(path).read()[0] == std::complex<float>(1, 2));
}

TEST_CASE("every byte but zero in a boolean array is one") {
  const TemporaryFolder folder;
  for (const bool fortran : {false, true}) {
    const auto path = folder.write("a.npy", npy_of("'|b1'", "(2, 2)", "\xff\x01\x02\0"s, fortran));
    CHECK(std::ranges::equal(load(path).as<std::uint8_t>().read(), std::vector{1, 1, 1, 0}));
    CHECK(std::ranges::equal(load<double>(path).read(), std::vector{1, 1, 1, 0}));
  }
}

TEST_CASE("records are read with their layout, and saved again as they came") {
  const TemporaryFolder folder;
  const std::string descr =
      "[('id', '|u1'), ('', '|V3'), (('title', 'at'), '<f4', (2,)), ('p', [('x', '<i2'), ('s', '|S2')], "
      "(2,))]";
  std::string data(40, '\0');
  std::iota(data.begin(), data.end(), 'A');
  const auto read = [&](std::string_view bytes) {
    return std::get<io::Records>(io::load_array_or_records(folder.write("a.npy", bytes)));
  };
  const io::Records records = read(npy_of(descr, "(2,)", data));
  std::string fields;
  for (const io::RecordField& field : records.fields)
    fields += fmt::format("{}@{}:{}x{} ", field.name, field.offset, name_of(field.type), field.count);
  CHECK(fields == "id@0:u8x1 at@4:f32x2 p[0].x@12:i16x1 p[0].s@14:i8x2 p[1].x@16:i16x1 p[1].s@18:i8x2 ");
  CHECK(records.item_bytes == 20);
  CHECK(records.shape == Shape{2});
  CHECK(records.bytes.shape() == Shape{2, 20});

  io::save_together({{folder / "b.npy", records.bytes, records.descr}});
  const std::string saved = contents_of(folder / "b.npy");
  check_mentions(saved, {"{'descr': " + descr + ", 'fortran_order': False, 'shape': (2,), }"});
  CHECK(saved.ends_with('\n' + data));
  CHECK((saved.size() - data.size()) % 64 == 0);
  check_refuses<InputError>([&] { io::save_together({{folder / "b.csv", records.bytes, records.descr}}); },
                            {"records", ".npy"});

  const io::Records latin1 = read(npy_of("[('\xe9', '|u1')]", "()", "x"));
  io::save_together({{folder / "b.npy", latin1.bytes, latin1.descr}});
  CHECK(read(contents_of(folder / "b.npy")).fields.at(0).name == "\u00e9");
  CHECK(std::get<AnyArray>(io::load_array_or_records(folder.write("a.npy", npy_of("'<u2'", "()", "ab"))))
            .dtype() == DType::u16);

  check_refuses<InputError>([&] { read(npy_of(descr, "(3,)", data)); }, {"cut off"});
  check_refuses<InputError>([&] { read(npy_of("[('x', '>f4')]", "()", "1234")); }, {"\"x\"", "byte order"});
  check_refuses<InputError>([&] { read(npy_of("[('x', '|O')]", "()", "")); }, {"pickled"});
  check_refuses<InputError>([&] { read(npy_of("[('x', '|u1')]", "(2, 2)", "1234", true)); },
                            {"column-major"});
  check_refuses<InputError>([&] { read(npy_of("[('p', [('x', '|u1')], (65537,))]", "(0,)", "")); },
                            {"65536 fields"});
}

TEST_CASE("rows come out row-major and converted, whatever the file's order") {
  const TemporaryFolder folder;
  for (const Shape& shape : {Shape{6, 1, 1}, Shape{5, 3, 4}, Shape{4099, 7, 5}, Shape{3, 211, 331}}) {
    for (const bool fortran : {false, true}) {
      const std::size_t row = shape[1] * shape[2];
      std::string data(4 * shape[0] * row, '\0');  // each element is its row-major index, big-endian
      for (std::size_t index = 0; index < shape[0] * row; ++index) {
        const std::size_t place =
            fortran ? index / row + shape[0] * (index % row / shape[2] + shape[1] * (index % shape[2]))
                    : index;
        for (std::size_t byte = 0; byte < 4; ++byte)
          data[4 * place + byte] = static_cast<char>(index >> (24 - 8 * byte));
      }
      const auto path =
          folder.write("a.npy", npy_of("'>i4'", fmt::format("({})", fmt::join(shape, ",")), data, fortran));
      std::vector<double> indices(shape[0] * row);
      std::iota(indices.begin(), indices.end(), 0);
      CHECK(load(path).shape() == shape);
      CHECK(std::ranges::equal(load(path).as<std::int32_t>().read(), indices));
      CHECK(std::ranges::equal(load<double>(path).read(), indices));
      io::NpyReader reader(path);
      CHECK(std::ranges::equal(reader.read_rows(1, 2, DType::f32).as<float>().read(),
                               std::span(indices).subspan(row, 2 * row)));
      check_refuses<InputError>([&] { reader.read_rows(shape[0], 1, DType::f32); }, {"rows"});
    }
  }
}

TEST_CASE("a bad .npy file is refused with its name and the cause") {
  const TemporaryFolder folder;
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "empty"},
      {"1,2,3\n4,5,6\n", "not a .npy"},
      {"PK\x03\x04....", "zip"},
      {npy("{}", "", 4), "version, 4.0"},
      {npy("{'descr': '<f4', 'shape': ()}", "1234"), "lacks 'fortran_order'"},
      {npy_of("'|O'", "(1,)", "x"), "pickled"},
      {npy_of("'<U3'", "(1,)", "x"), "strings"},
      {npy_of("[('x', '<f4')]", "(1,)", "1234"), "records"},
      {npy_of("'<f16'", "(0,)", ""), "<f16"},
      {npy_of("'<f4'", "(-1,)", ""), "malformed"},
      {npy_of("'<f4'", "(1,)", "12345"), "more than"},
      {npy_of("'<f4'", "(1000000, 1000000)", "1234"), "cut off"},
      {npy_of("'<f4'", "(4294967296, 4294967296)", ""), "4294967296"},
      {npy_of("'<f4'", "(99999999999999999999,)", ""), "overflows"}};
  for (const auto& entry : cases) {
    check_refuses<InputError>([&] { load(folder.write("bad.npy", entry.first)); }, {"bad.npy", entry.second});
  }
  const std::string whole = npy_of("'<f4'", "(2,)", "\0\0\xc0\x3f\0\0\0\0"s);
  for (std::size_t length = 1; length < whole.size(); ++length) {
    check_refuses<InputError>([&] { load(folder.write("cut.npy", whole.substr(0, length))); }, {"cut off"});
  }
  check_refuses<InputError>([&] { load<int>(folder.write("half.npy", whole)); },
                            {"half.npy", "no exact value"});
}

}  // namespace
}  // namespace polykern::test
