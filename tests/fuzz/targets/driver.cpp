// What a program hands to the OpenCL driver.
#include <fmt/core.h>
#include <zlib.h>

#include "bindings/opencl/driver/binary.hpp"
#include "bindings/opencl/driver/options.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

// As it is, and with a right checksum after it. Its units' options are then read as a build would.
void binary(std::string_view bytes) {
  icd::Binary::deserialized(bytes);
  const std::string sealed =
      fmt::format("{}{:08x}", bytes, crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  const std::optional<icd::Binary> read = icd::Binary::deserialized(sealed);
  if (!read) throw InputError("it is no binary");
  require_round_trip([&] { return read->serialized() == sealed; });
  for (const ProgramUnit& unit : read->units) {
    const icd::Options options(unit.opencl_options.c_str());
    options.suit_compiler();
    options.suit_linker();
  }
}

const Registration kDriver{{"binary", binary}};

}  // namespace
}  // namespace polykern::test::fuzz
