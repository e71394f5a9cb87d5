#include <numeric>
#include <polykern/io.hpp>
#include <thread>

#include "host/io/formats.hpp"
#include "host/io/inflate.hpp"
#include "host/io/npy.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/system.hpp"
#include "tests/support/zip.hpp"

namespace polykern::test {
namespace {

Array<std::int32_t> counting(const Shape& shape) {
  Array<std::int32_t> array(shape);
  const auto elements = array.write();
  std::iota(elements.begin(), elements.end(), 0);
  return array;
}

std::string npy_bytes(const AnyArray& array) {
  const TemporaryFolder folder;
  save(folder / "a.npy", array);
  return contents_of(folder / "a.npy");
}

// [[0, 2, 4], [1, 3, 5]]
std::string column_major_bytes() {
  std::string bytes = npy_bytes(counting({2, 3}));
  return bytes.replace(bytes.find("False"), 5, "True ");
}

AnyArray load_through_pipe(const std::string& bytes, const char* name = "pipe") {
  const TemporaryFolder folder;
  REQUIRE(make_pipe(folder / name));
  CHECK(io::is_typed_array_file(folder / name));
  const std::jthread writer([&] { folder.write(name, bytes); });
  return load(folder / name);
}

TEST_CASE("an array of a .npz is read by its name, or alone without one") {
  const TemporaryFolder folder;
  const std::string large = npy_bytes(counting({300, 500}));
  for (const ZipStyle style : {ZipStyle{}, {.deflated = true}, {.zip64 = true}, {true, true}}) {
    CHECK(npy_bytes(load(folder.write("one.NPZ", zip_of({{"arr_0.npy", large}}, style)))) == large);
    const auto path = folder.write(
        "a.npz",
        zip_of({{"notes.txt", "x"}, {"f.npy", column_major_bytes()}, {"in/x.csv.npy", large}}, style));
    CHECK(npy_bytes(load(folder / "a.npz:in/x.csv")) == large);
    CHECK(std::ranges::equal(load<double>(folder / "a.npz:f").read(), std::vector{0, 2, 4, 1, 3, 5}));
    io::NpyReader reader(folder / "a.npz:in/x.csv");
    for (const std::size_t row : {200, 7})
      CHECK(reader.read_rows(row, 1, DType::i64).as<std::int64_t>().read()[0] == 500 * row);
    check_refuses<InputError>([&] { load(path); }, {"a.npz", "2 arrays", "\"f\", \"in/x.csv\"", ".npz:NAME"});
    check_refuses<InputError>([&] { load(folder / "a.npz:g"); }, {"no array \"g\"", "\"f\""});
  }
}

TEST_CASE("a damaged .npz is refused, or gives the right array") {
  const TemporaryFolder folder;
  const std::string member = npy_bytes(counting({5}));
  for (const ZipStyle style : {ZipStyle{}, {true, true}}) {
    const std::string whole = zip_of({{"a.npy", member}}, style);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      CAPTURE(at);
      check_refuses<InputError>([&] { load(folder.write("cut.npz", whole.substr(0, at))); }, {"cut.npz"});
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] ^ 0x41);
      try {
        CHECK(npy_bytes(load(folder.write("changed.npz", changed))) == member);
      } catch (const InputError& error) {
        check_mentions(error.what(), {"changed.npz"});
      }
    }
  }
  check_refuses<InputError>([&] { load(folder.write("a.npz", zip_of({}, {}))); }, {"no .npy array"});
  check_refuses<InputError>([&] { load(folder.write("a.npz", "1,2\n")); }, {"not a zip archive"});
  check_refuses<InputError>([&] { load(folder / "absent.npz:x"); }, {"absent.npz", "No such file"});
  check_refuses<InputError>([&] { save(folder / "a.npz", counting({1})); }, {"only read", ".npy"});
}

TEST_CASE("a pipe may hold a .npy or a .npz") {
  if (skip_on_windows("links or devices in the file system")) return;
  const std::string large = npy_bytes(counting({1100, 1000}));
  CHECK(npy_bytes(load_through_pipe(large)) == large);
  CHECK(npy_bytes(load_through_pipe(zip_of({{"a.npy", large}}, {}), "a.npz")) == large);
  CHECK(load_through_pipe(column_major_bytes(), "a.npy").as<std::int32_t>().read()[1] == 2);
  check_refuses<InputError>([&] { load_through_pipe(large.substr(0, 200)); }, {"cut off"});
  check_refuses<InputError>([&] { load_through_pipe(""); }, {"empty"});
  check_refuses<InputError>([&] { load_through_pipe("1,2\n"); }, {"pipe", "save text to a file"});
}

TEST_CASE("a file that gzip made is unpacked as it is read") {
  const TemporaryFolder folder;
  const auto unpacked = [&](const std::string& bytes) {
    return io::open_unpacked(folder.write("a.gz", bytes))->read_string(1 << 20);
  };
  const std::string text = npy_bytes(counting({100000}));
  const std::string packed = deflated(text, 31);
  CHECK(unpacked(text) == text);
  CHECK(unpacked(packed) == text);
  CHECK(unpacked(packed + deflated("more", 31)) == text + "more");
  check_refuses<InputError>([&] { unpacked(packed.substr(0, packed.size() - 1)); }, {"a.gz", "cut off"});
  check_refuses<InputError>([&] { unpacked(packed.substr(0, packed.size() - 8) + "12345678"); },
                            {"a.gz", "damaged"});
}

}  // namespace
}  // namespace polykern::test
