#pragma once

#include "host/io/byte_source.hpp"

namespace polykern::io {

/// What the raw deflate stream at the position of `packed` unpacks to. `packed` must outlive it.
std::unique_ptr<ByteSource> inflated(ByteSource& packed);

/// The file's bytes, unpacked as they are read if gzip made it.
std::unique_ptr<ByteSource> open_unpacked(const std::filesystem::path& path);

}  // namespace polykern::io
