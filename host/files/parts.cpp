#include "host/files/parts.hpp"

#include <fmt/core.h>

#include <numeric>
#include <polykern/polykern.hpp>

#include "host/io/array_file.hpp"
#include "host/io/formats.hpp"
#include "host/io/npy.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/staging.hpp"

namespace polykern {
namespace {

constexpr std::size_t kBandBytes = 16 * core::kMiB;

// Indices [begin, begin + count) of one axis of a dense array.
core::HostRows slab_of(const std::byte* data, DType type, const Shape& shape, std::size_t axis,
                       std::size_t begin, std::size_t count) {
  const auto at = shape.begin() + static_cast<std::ptrdiff_t>(axis);
  const std::size_t inner = std::accumulate(at + 1, shape.end(), size_of(type), std::multiplies{});
  return {const_cast<std::byte*>(data) + begin * inner, count * inner,
          std::accumulate(shape.begin(), at, std::size_t{1}, std::multiplies{}), *at * inner};
}

}  // namespace

PartedInput::PartedInput(FileJob& job, const std::string& name) : job_(job), path_(job.input_path(name)) {
  io::ArrayFile file(path_);
  if (file.is_text())
    text_ = file.load_table({.on_notice = [&](std::string_view notice) { job.notice(notice); }});
  if (file.lost_digits()) job.lose_digits();
  shape_ = text_ ? text_->shape() : file.shape();
  stored_type_ = file.stored_type();
  holds_whole_numbers_ = file.holds_whole_numbers();
  if (shape_.empty())
    throw InputError(fmt::format("{} is a single number, which cannot be divided among ranks", path_));
}

AnyArray PartedInput::part(DType type, std::size_t axis, std::size_t begin, std::size_t end) const {
  const auto read_rows = [&](io::NpyReader& reader, std::size_t first, std::size_t count) {
    AnyArray rows = reader.read_rows(first, count, type);
    if (reader.lost_digits()) job_.lose_digits(io::lost_digits_notice(path_, stored_type_, type));
    return rows;
  };
  if (!text_ && axis == 0) {
    io::NpyReader reader(path_);
    return read_rows(reader, begin, end - begin);
  }
  Shape shape = shape_;
  shape[axis] = end - begin;
  AnyArray result(type, shape);
  std::byte* to = result.write_bytes().data();
  const auto take_from = [&](const AnyArray& rows) {
    const auto bytes = rows.read_bytes();
    const core::HostRows slab = slab_of(bytes.data(), type, rows.shape(), axis, begin, end - begin);
    core::gather_rows(std::exchange(to, to + slab.bytes()), slab);
  };
  if (text_) {
    take_from(io::convert_input(*text_, type, path_));
    return result;
  }
  io::NpyReader reader(path_);
  const std::size_t band = ceil_div(
      kBandBytes, core::checked_bytes(shape_, size_of(type)) / std::max<std::size_t>(shape_[0], 1) + 1);
  for (std::size_t first = 0; first < shape_[0]; first += band)
    take_from(read_rows(reader, first, std::min(band, shape_[0] - first)));
  return result;
}

DType common_type(const FileJob& job, const PartedInput& first, const PartedInput& second,
                  const FileJob::Loading& loading) {
  return job.precision(loading.precisions)
      .value_or(loading.widen(io::promote(first.stored_type(), second.stored_type())));
}

void save_parts(const Cluster& cluster, const std::string& path, const Shape& shape, std::size_t axis,
                const AnyArray& mine) {
  if (!cluster.is_root()) return cluster.gather(mine, {});
  if (axis == 0 && io::extension_of(path) == ".npy") {
    io::NpyWriter writer(path, mine.dtype(), shape);
    cluster.gather(mine, [&](const AnyArray& part) { writer.write(part.read_bytes()); });
    return writer.commit();
  }
  const AnyArray whole(mine.dtype(), shape);
  std::size_t begin = 0;
  cluster.gather(mine, [&](const AnyArray& part) {
    const std::size_t count = part.shape()[axis];
    core::scatter_rows(slab_of(whole.write_bytes().data(), whole.dtype(), shape, axis,
                               std::exchange(begin, begin + count), count),
                       part.read_bytes().data());
  });
  save(path, whole);
}

}  // namespace polykern
