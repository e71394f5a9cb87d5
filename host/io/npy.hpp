#pragma once

#include <filesystem>
#include <polykern/array.hpp>
#include <span>

#include "host/io/npy_header.hpp"
#include "runtime/os/files.hpp"

namespace polykern::io {

bool starts_like_npy_or_npz(std::string_view start);

/// Reads a .npy file, an array of a .npz, or a pipe that holds either.
/// Reads the header at once and elements on demand, always row-major and in this machine's byte order.
/// A row is one index of the first axis; an array of no dimensions is one row.
class NpyReader {
 public:
  /// Refuses records.
  explicit NpyReader(const std::filesystem::path& path);
  /// Takes over a source whose header has just been read.
  NpyReader(std::unique_ptr<SeekableSource> file, NpyHeader header);

  DType dtype() const { return header_.type; }
  const Shape& shape() const { return header_.shape; }
  std::size_t rows() const { return shape().empty() ? 1 : shape()[0]; }

  /// Fills `into`, which must have exactly the size of those rows as elements of `type`.
  void read_rows(std::size_t first, std::size_t count, DType type, std::span<std::byte> into);
  AnyArray read_rows(std::size_t first, std::size_t count, DType type);
  AnyArray read_all(DType type) { return read_rows(0, rows(), type).reshaped(shape()); }
  /// Whether an integer has been rounded on its way to a floating type.
  bool lost_digits() const { return lost_digits_; }

 private:
  void prepare();
  AnyArray convert(const AnyArray& stored, DType type);
  Shape shape_of_rows(std::size_t first, std::size_t count) const;
  void read_stored(std::size_t first_element, std::span<std::byte> into);
  void read_row_major(std::size_t first_element, DType type, std::span<std::byte> into);
  void read_column_major(std::size_t first, std::size_t count, DType type, std::span<std::byte> into);

  std::unique_ptr<SeekableSource> file_;
  NpyHeader header_;
  std::uint64_t position_ = 0;
  bool lost_digits_ = false;
};

/// Takes an array's elements in order, in pieces of any size. The file appears on `commit`.
class NpyWriter {
 public:
  NpyWriter(const std::filesystem::path& path, DType type, const Shape& shape);

  void write(std::span<const std::byte> elements);
  void commit();

 private:
  std::size_t bytes_left_;
  os::AtomicFile file_;
};

}  // namespace polykern::io
