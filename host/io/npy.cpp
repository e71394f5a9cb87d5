#include "host/io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <polykern/error.hpp>
#include <stdexcept>
#include <utility>

#include "host/io/formats.hpp"
#include "host/io/npz.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::io {
namespace {

// Elements converted or transposed at a time: few enough to stay in cache.
constexpr std::size_t kChunkElements = 65536;
// Columns transposed together, at least, so that whole cache lines are written.
constexpr std::size_t kLeastTileColumns = 16;

void swap_byte_order(DType type, std::span<std::byte> elements) {
  const std::size_t part = size_of(type) / (core::is_complex(type) ? 2 : 1);
  for (std::byte* at = elements.data(); at != elements.data() + elements.size(); at += part) {
    std::reverse(at, at + part);
  }
}

// Where in a row-major row the column-major file's `column` belongs.
std::size_t place_in_row(const Shape& shape, std::size_t column) {
  std::size_t place = 0;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    place = place * shape[axis] + column % shape[axis];
    column /= shape[axis];
  }
  return place;
}

struct Tile {
  const std::byte* columns;             // one after another
  std::span<const std::size_t> places;  // of each column in a row
  std::size_t rows;
};

template <std::size_t kBytes>
void scatter(const Tile& tile, std::byte* rows, std::size_t row_elements) {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0; column < tile.places.size(); ++column) {
      std::memcpy(rows + (row * row_elements + tile.places[column]) * kBytes,
                  tile.columns + (column * tile.rows + row) * kBytes, kBytes);
    }
  }
}

auto scatter_for(std::size_t bytes) {
  return bytes == 1   ? scatter<1>
         : bytes == 2 ? scatter<2>
         : bytes == 4 ? scatter<4>
         : bytes == 8 ? scatter<8>
                      : scatter<16>;
}

std::unique_ptr<SeekableSource> open_npy(const std::filesystem::path& path) {
  const NpzPath place = npz_path(path).value_or(NpzPath{path, ""});
  std::unique_ptr<SeekableSource> file = open_file(place.archive);
  const std::string start = file->read_string(kNpyMagic.size());
  if (!is_pipe(place.archive)) {
    file->seek(0);
  } else if (starts_like_npy_or_npz(start) || kNpyMagic.starts_with(start)) {
    file = held_in_memory(*file, start);
  } else {
    file->refuse("only .npy and .npz can come through a pipe; save text to a file");
  }
  if (start.starts_with(kZipMagic)) return open_npz_member(std::move(file), place.name);
  if (npz_path(path) && (!place.name.empty() || start != kNpyMagic))
    file->refuse("it is not a zip archive, as numpy.savez writes");
  return file;
}

}  // namespace

bool starts_like_npy_or_npz(std::string_view start) {
  return start.starts_with(kNpyMagic) || start.starts_with("PK\3\4");
}

std::variant<AnyArray, Records> load_array_or_records(const std::filesystem::path& path) {
  std::unique_ptr<SeekableSource> file = open_npy(path);
  NpyHeader header = read_npy_header(*file);
  if (const DType type = header.type; type != DType::opaque)
    return NpyReader(std::move(file), std::move(header)).read_all(type);
  if (header.fortran_order && header.shape.size() > 1)
    file->refuse("its records are in column-major order; save numpy.ascontiguousarray of them");
  Records records = std::exchange(header.records, {});
  records.shape = header.shape;
  header.shape.push_back(records.item_bytes);
  header.type = DType::u8;
  header.fortran_order = false;
  records.bytes = NpyReader(std::move(file), std::move(header)).read_all(DType::u8);
  return records;
}

NpyReader::NpyReader(const std::filesystem::path& path)
    : file_(open_npy(path)), header_(read_npy_header(*file_)) {
  prepare();
}

NpyReader::NpyReader(std::unique_ptr<SeekableSource> file, NpyHeader header)
    : file_(std::move(file)), header_(std::move(header)) {
  prepare();
}

void NpyReader::prepare() {
  if (dtype() == DType::opaque) file_->refuse("it holds records; save each field as an array of its own");
  position_ = header_.data_offset;
}

AnyArray NpyReader::convert(const AnyArray& stored, DType type) {
  AnyArray converted = convert_input(stored, type, file_->path());
  lost_digits_ = lost_digits_ || rounds_integers(stored, converted);
  return converted;
}

Shape NpyReader::shape_of_rows(std::size_t first, std::size_t count) const {
  if (first > rows() || count > rows() - first) {
    throw InputError(fmt::format("{}: it has {} rows, so {} from row {} cannot be read",
                                 file_->path().string(), rows(), count, first));
  }
  Shape part = shape().empty() ? Shape{1} : shape();
  part[0] = count;
  return part;
}

AnyArray NpyReader::read_rows(std::size_t first, std::size_t count, DType type) {
  const Shape part = shape_of_rows(first, count);
  core::require_host_memory(core::checked_bytes(part, size_of(type)), file_->path().string());
  AnyArray array(type, part);
  const auto elements = array.write_bytes();
  read_rows(first, count, type, elements);
  return array;
}

void NpyReader::read_rows(std::size_t first, std::size_t count, DType type, std::span<std::byte> into) {
  if (into.size() != core::checked_bytes(shape_of_rows(first, count), size_of(type))) {
    throw std::logic_error("the room for the rows of a .npy file has the wrong size");
  }
  if (into.empty()) return;
  if (header_.fortran_order && shape().size() > 1) return read_column_major(first, count, type, into);
  read_row_major(first * (into.size() / size_of(type) / count), type, into);
}

void NpyReader::read_stored(std::size_t first_element, std::span<std::byte> into) {
  const std::uint64_t offset = header_.data_offset + first_element * size_of(dtype());
  if (offset != position_) file_->seek(offset);
  const std::size_t count = file_->read(into);
  position_ = offset + count;
  if (count < into.size()) file_->refuse(fmt::format("it is cut off after {} bytes", position_));
  if (header_.foreign_byte_order) swap_byte_order(dtype(), into);
  if (!header_.booleans) return;
  for (std::byte& value : into) value = std::byte{value != std::byte{0}};  // to numpy, any other byte is true
}

void NpyReader::read_row_major(std::size_t first_element, DType type, std::span<std::byte> into) {
  if (type == dtype()) return read_stored(first_element, into);
  const std::size_t elements = into.size() / size_of(type);
  for (std::size_t done = 0; done < elements; done += kChunkElements) {
    const AnyArray stored(dtype(), {std::min(kChunkElements, elements - done)});
    read_stored(first_element + done, {stored.write_bytes().data(), stored.size_bytes()});
    std::ranges::copy(convert(stored, type).read_bytes(), into.data() + done * size_of(type));
  }
}

void NpyReader::read_column_major(std::size_t first, std::size_t count, DType type,
                                  std::span<std::byte> into) {
  if (!file_->seeks_quickly()) {
    file_->seek(0);
    file_ = held_in_memory(*file_);
    position_ = 0;
  }
  const std::size_t columns = into.size() / size_of(type) / count;
  const std::size_t most_rows = std::min(count, kChunkElements / std::min(columns, kLeastTileColumns));
  const std::size_t most_columns = kChunkElements / most_rows;
  std::vector<std::size_t> places;
  for (std::size_t left = 0; left < columns; left += most_columns) {
    places.resize(std::min(most_columns, columns - left));
    for (std::size_t column = 0; column < places.size(); ++column)
      places[column] = place_in_row(shape(), left + column);

    for (std::size_t top = 0; top < count; top += most_rows) {
      const std::size_t tile_rows = std::min(most_rows, count - top);
      const AnyArray stored(dtype(), {places.size(), tile_rows});
      // Whole columns lie end to end in the file, and take one read.
      const std::size_t reads = tile_rows == rows() ? 1 : places.size();
      const std::size_t read_bytes = stored.size_bytes() / reads;
      for (std::size_t read = 0; read < reads; ++read) {
        read_stored((left + read) * rows() + first + top,
                    {stored.write_bytes().data() + read * read_bytes, read_bytes});
      }
      const auto tile = convert(stored, type).read_bytes();
      scatter_for(size_of(type))({tile.data(), places, tile_rows},
                                 into.data() + top * columns * size_of(type), columns);
    }
  }
}

NpyWriter::NpyWriter(const std::filesystem::path& path, DType type, const Shape& shape)
    : bytes_left_(core::checked_bytes(shape, size_of(type))), file_(path, bytes_left_) {
  file_.write(format_npy_header(type, shape));
}

void NpyWriter::write(std::span<const std::byte> elements) {
  if (elements.size() > bytes_left_)
    throw std::logic_error("more elements were written than the .npy shape holds");
  file_.write(elements);
  bytes_left_ -= elements.size();
}

void NpyWriter::commit() {
  if (bytes_left_ != 0) throw std::logic_error("fewer elements were written than the .npy shape holds");
  file_.commit();
}

}  // namespace polykern::io
