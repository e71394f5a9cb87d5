#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace polykern::test {

/// With `window_bits` as zlib takes them: -15 for a raw stream, 31 for gzip.
inline std::string deflated(std::string bytes, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

struct ZipStyle {
  bool deflated = false;
  bool zip64 = false;  ///< In the directory. As in numpy's archives, the members' own headers always are.
};

/// An archive of (name, bytes).
inline std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members, ZipStyle style) {
  const auto numbers = [](std::size_t width, std::initializer_list<std::uint64_t> values) {
    std::string bytes;
    for (const std::uint64_t value : values) {
      for (std::size_t byte = 0; byte < width; ++byte) bytes += static_cast<char>(value >> 8 * byte);
    }
    return bytes;
  };
  const auto narrow = [&](std::uint64_t value) { return style.zip64 ? UINT64_MAX : value; };
  std::string body;
  std::string directory;
  for (const auto& [name, bytes] : members) {
    const std::string packed = style.deflated ? deflated(bytes, -15) : bytes;
    const std::string common =
        numbers(2, {45, 0, style.deflated ? 8U : 0U, 0, 33}) +
        numbers(4, {crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())});
    const std::string extra =
        style.zip64 ? numbers(2, {1, 24}) + numbers(8, {bytes.size(), packed.size(), body.size()}) : "";
    directory += "PK\1\2" + numbers(2, {45}) + common +
                 numbers(4, {narrow(packed.size()), narrow(bytes.size())}) +
                 numbers(2, {name.size(), extra.size(), 0, 0, 0}) + numbers(4, {0, narrow(body.size())}) +
                 name + extra;
    body += "PK\3\4" + common + numbers(4, {UINT32_MAX, UINT32_MAX}) + numbers(2, {name.size(), 20}) + name +
            numbers(2, {1, 16}) + numbers(8, {bytes.size(), packed.size()}) + packed;
  }
  const std::size_t count = members.size();
  const std::string zip64_end = "PK\6\6" + numbers(8, {44}) + numbers(2, {45, 45}) +
                                numbers(8, {0, count, count, directory.size(), body.size()}) + "PK\6\7" +
                                numbers(4, {0}) + numbers(8, {body.size() + directory.size()}) +
                                numbers(4, {1});
  return body + directory + (style.zip64 ? zip64_end : "") + "PK\5\6" +
         numbers(2, {0, 0, narrow(count), narrow(count)}) +
         numbers(4, {directory.size(), narrow(body.size())}) + numbers(2, {0});
}

}  // namespace polykern::test
