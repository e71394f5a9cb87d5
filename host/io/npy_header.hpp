#pragma once

#include <cstdint>
#include <polykern/array.hpp>
#include <string>

#include "runtime/os/files.hpp"

namespace polykern::io {

struct NpyHeader {
  DType type = DType::opaque;
  Shape shape;
  bool fortran_order = false;
  bool foreign_byte_order = false;
  std::uint64_t data_offset = 0;
};

/// Reads from the start of the file, and checks that the file holds exactly the data that the header
/// promises.
NpyHeader read_npy_header(os::InputFile& file);

/// All that stands before the data of a row-major array, byte for byte as numpy writes it.
std::string format_npy_header(DType type, const Shape& shape);

}  // namespace polykern::io
