#include "host/io/raw.hpp"

#include <fmt/core.h>

#include "host/io/byte_source.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::io {

AnyArray load_raw(const std::filesystem::path& path, DType type, const std::optional<Shape>& shape) {
  std::unique_ptr<SeekableSource> file = open_file(path);
  if (is_pipe(path)) file = held_in_memory(*file);
  const std::uint64_t bytes = file->size();
  if (shape && core::checked_bytes(*shape, size_of(type)) != bytes) {
    file->refuse(fmt::format("it has {} bytes, and {} of shape {} takes {}", bytes, name_of(type),
                             core::describe(*shape), core::checked_bytes(*shape, size_of(type))));
  }
  if (bytes == 0 && !shape) file->refuse("it is empty");
  if (bytes % size_of(type) != 0)
    file->refuse(fmt::format("its {} bytes are not a whole number of {}", bytes, name_of(type)));
  core::require_host_memory(bytes, path.string());
  AnyArray array(type, shape.value_or(Shape{bytes / size_of(type)}));
  const HostView<std::byte> into = array.write_bytes();
  if (file->read({into.data(), into.size()}) != bytes) file->refuse("it became shorter while it was read");
  return array;
}

}  // namespace polykern::io
