// Fields that each end in a NUL: the format's name, the type, and each unit's options and text. Then the
// CRC-32 of all that, as eight hexadecimal digits.
#include "binary.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace polykern::icd {
namespace {

constexpr std::string_view kBinaryFormat = "polykern OpenCL binary 1";
constexpr std::size_t kChecksumDigits = 8;

std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::string Binary::serialized() const {
  if (type == CL_PROGRAM_BINARY_TYPE_NONE) return {};
  std::string bytes = std::string(kBinaryFormat) + '\0' + std::to_string(type) + '\0';
  for (const ProgramUnit& unit : units) bytes += unit.opencl_options + '\0' + unit.text + '\0';
  return bytes + checksum_of(bytes);
}

std::optional<Binary> Binary::deserialized(std::string_view bytes) {
  std::string_view rest = bytes.substr(0, bytes.size() - std::min(bytes.size(), kChecksumDigits));
  if (!rest.ends_with('\0') || !bytes.ends_with(checksum_of(rest))) return std::nullopt;
  std::vector<std::string> fields;
  while (!rest.empty()) rest.remove_prefix(fields.emplace_back(rest.data()).size() + 1);
  if (fields.size() < 4 || fields.size() % 2 != 0 || fields[0] != kBinaryFormat) return std::nullopt;
  Binary binary;
  for (const cl_program_binary_type type :
       {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY,
        CL_PROGRAM_BINARY_TYPE_EXECUTABLE}) {
    if (fields[1] == std::to_string(type)) binary.type = type;
  }
  for (std::size_t index = 2; index < fields.size(); index += 2)
    binary.units.push_back({fields[index + 1], fields[index]});
  return binary.type != CL_PROGRAM_BINARY_TYPE_NONE ? std::optional(binary) : std::nullopt;
}

}  // namespace polykern::icd
