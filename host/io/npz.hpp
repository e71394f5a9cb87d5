#pragma once

#include <optional>

#include "host/io/byte_source.hpp"

namespace polykern::io {

constexpr std::string_view kZipMagic = "PK";

/// A path as "a.npz:name" spells it.
struct NpzPath {
  std::filesystem::path archive;
  std::string name;  ///< Empty for the archive's only array.
};

/// Empty if the path is neither a .npz nor an array in one.
std::optional<NpzPath> npz_path(const std::filesystem::path& path);

/// The .npy file of that name in a zip archive. Its checksum is tested when its last byte is read.
std::unique_ptr<SeekableSource> open_npz_member(std::unique_ptr<SeekableSource> archive,
                                                std::string_view name);

}  // namespace polykern::io
