#include "runtime/os/files.hpp"

#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/system.hpp"

namespace polykern::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t files_in(const TemporaryFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST_CASE("a file changes only on commit, and keeps its permissions and links") {
  if (skip_on_windows("links or devices in the file system")) return;
  const TemporaryFolder folder;
  const fs::path real = folder.write("real", "old");
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(real, mode);
  fs::create_symlink("real", folder / "link");
  os::AtomicFile(folder / "link").write("abandoned");
  CHECK(contents_of(real) == "old");
  os::write_file(folder / "link", "new");
  CHECK(contents_of(real) == "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(real).permissions() == mode);
  CHECK(files_in(folder) == 2);
}

TEST_CASE("a file that cannot be written says why") {
  const TemporaryFolder folder;
  const fs::path locked = folder.write("locked", "old");
  fs::permissions(locked, fs::perms::owner_read);
  check_refuses<InputError>([&] { os::write_file(locked, "new"); }, {"locked", "read-only"});
  check_refuses<InputError>([&] { os::write_file(folder / "no/file", ""); }, {"folder", "does not exist"});
  check_refuses<InputError>([&] { os::write_file(folder.path(), ""); }, {"is a folder"});
  check_refuses<InputError>([&] { const os::AtomicFile file(folder / "huge", 1ULL << 62); },
                            {"disk has only"});
  if (!skip_on_windows("links or devices in the file system")) {
    check_refuses<InputError>([&] { os::write_file("/dev/full", "x"); }, {"No space left"});
  }
  CHECK(contents_of(locked) == "old");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("reading a whole file keeps to its limit") {
  const TemporaryFolder folder;
  CHECK(os::read_file(folder.write("five", "12345"), 5) == "12345");
  CHECK(os::read_file(folder.write("empty", "")).empty());
  check_refuses<InputError>([&] { os::read_file(folder / "five", 4); }, {"longer than 4"});
  if (!skip_on_windows("links or devices in the file system")) {
    check_refuses<InputError>([&] { os::read_file("/dev/zero", 100000); }, {"longer than"});
  }
  check_refuses<InputError>([&] { os::read_file(folder / "absent"); }, {"absent", "No such file"});
  check_refuses<InputError>([&] { os::read_file(folder.path()); }, {"is a folder"});
}

TEST_CASE("an output path is checked without touching it") {
  const TemporaryFolder folder;
  check_output(folder / "a.NPY");
  CHECK(files_in(folder) == 0);
  check_refuses<InputError>([&] { check_output(folder / "a.jpg", {".png"}); }, {".jpg", ".png"});
  check_refuses<InputError>([&] { check_output(folder / "a"); }, {"no extension"});
  check_refuses<InputError>([&] { check_output(folder / "no/a.csv"); }, {"does not exist"});
  check_refuses<InputError>([&] { io::check_array_output(folder / "a.csv", DType::f32, {2, 2, 2}); },
                            {"dimensions"});
  check_refuses<InputError>([&] { io::check_array_output(folder / "a.txt", DType::c64, {2}); }, {"complex"});
}

TEST_CASE("types are promoted as in numpy") {
  using enum DType;
  const DType cases[][3] = {{i8, u8, i16},    {i32, u16, i32},  {i32, u32, i64}, {i8, u64, f64},
                            {u8, u32, u32},   {u8, f16, f16},   {i16, f16, f32}, {i16, f32, f32},
                            {i32, f32, f64},  {i64, f16, f64},  {f32, f64, f64}, {f32, c64, c64},
                            {f64, c64, c128}, {i32, c64, c128}, {i8, c64, c64}};
  for (const auto& [first, second, common] : cases) {
    CHECK(io::promote(first, second) == common);
    CHECK(io::promote(second, first) == common);
  }
}

}  // namespace
}  // namespace polykern::test
