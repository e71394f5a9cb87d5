#include "tests/fuzz/targets.hpp"

#include "tests/support/files.hpp"

namespace polykern::test::fuzz {
namespace {

Targets& registered() {
  static Targets all;
  return all;
}

}  // namespace

const Targets& targets() { return registered(); }

Registration::Registration(std::initializer_list<Targets::value_type> more) { registered().insert(more); }

std::filesystem::path scratch_file(const char* name) {
  static const TemporaryFolder folder;
  return folder / name;
}

std::filesystem::path scratch_file(const char* name, std::string_view bytes) {
  std::filesystem::path file = scratch_file(name);
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace polykern::test::fuzz
