#pragma once

#include <cstdint>
#include <polykern/array.hpp>
#include <string>

#include "host/io/byte_source.hpp"
#include "host/io/records.hpp"

namespace polykern::io {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  DType type = DType::opaque;  ///< `opaque` for records, which `records` describes.
  Records records;
  bool booleans = false;
  Shape shape;
  bool fortran_order = false;
  bool foreign_byte_order = false;
  std::uint64_t data_offset = 0;
};

/// Reads from the start of the file, and checks that the file holds exactly the data that the header
/// promises.
NpyHeader read_npy_header(SeekableSource& file);

/// The header of a row-major array, byte for byte as numpy writes it.
std::string format_npy_header(DType type, const Shape& shape);
/// The same for any `descr`, which is a Python literal.
std::string format_npy_header(std::string_view descr, const Shape& shape);

}  // namespace polykern::io
