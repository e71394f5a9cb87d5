#pragma once

#include "box.hpp"
#include "queue.hpp"
#include "texel.hpp"

namespace polykern::icd {

constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Throws CL_INVALID_VALUE for flags that are unknown or contradict each other.
void check_memory_flags(cl_mem_flags flags);

/// What makes a memory object an image. Its texels are always packed.
struct Image {
  Texel texel;
  ImageFormat format;
  Box extents;  ///< In texels. The layers follow the last axis, and the rest are 1.

  bool is_array() const { return format.kind == ImageFormat::Kind::array; }
  unsigned rank() const { return format.axes + (is_array() ? 1 : 0); }
  Box in_bytes(const Box& texels) const { return {texels[0] * texel.bytes(), texels[1], texels[2]}; }
  /// Of a box of its texels in the program's memory, from pitches as the API gives them; 0 for the least.
  Layout layout_on_host(const Box& box, std::size_t row_pitch, std::size_t slice_pitch, cl_int invalid) const;
  /// As the API reports it.
  std::size_t slice_pitch_of(const Layout& layout) const;
};

/// A buffer, a sub-buffer or an image.
class Memory : public Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  /// What a map gave the program, until it is unmapped.
  struct Mapping {
    void* pointer;
    Layout layout;
    Layout on_host;
    Box box;
    bool writes;
  };

  /// One with storage of its own. `host` has the layout `on_host`.
  Memory(std::shared_ptr<Context> owner, cl_mem_flags given, const Box& box, void* host,
         const Layout& on_host);
  /// A sub-buffer, or the bytes of an image over a buffer.
  Memory(std::shared_ptr<Memory> whole, cl_mem_flags given, std::size_t offset, std::size_t size);

  /// These also require the queue's context.
  static std::shared_ptr<Memory> find_in(const Queue& queue, cl_mem handle);
  static std::shared_ptr<Memory> find_buffer(const Queue& queue, cl_mem handle);
  static std::shared_ptr<Memory> find_image(const Queue& queue, cl_mem handle);

  std::size_t size() const { return bytes.size(); }
  const Memory& root() const { return parent ? parent->root() : *this; }
  std::size_t offset_in_root() const { return parent ? parent->offset_in_root() + offset_in_parent : 0; }
  bool suits_alignment_of(const Device& device) const {
    return offset_in_root() % device.info.alignment_bytes == 0;
  }
  /// Throws CL_INVALID_OPERATION if its flags forbid the host that.
  void require_host_access(bool reads, bool writes) const;
  /// Where maps point. Unless that is `in_place`, a map copies.
  std::byte* mirror();

  void add_mapping(const Mapping& mapping);
  /// Throws CL_INVALID_VALUE if no map returned the pointer.
  Mapping take_mapping(void* pointer);
  bool is_mapped_for_writing(const Layout& layout, const Box& box);
  cl_uint map_count();

  // In this order, so that the program hears of its end once its bytes are gone, and before its parent's.
  const std::shared_ptr<Context> context;
  const std::shared_ptr<Memory> parent;
  DestructorCallbacks on_destruction;

  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags;
  std::vector<cl_mem_properties> property_list;
  std::size_t offset_in_parent = 0;
  std::byte* host_pointer = nullptr;  ///< With CL_MEM_USE_HOST_PTR.
  Layout mirror_layout;
  std::optional<Image> image;
  AnyArray bytes;
  std::byte* in_place = nullptr;  ///< The same bytes, in a context that is all on the host.

 private:
  std::mutex mutex_;
  HostView<std::byte> own_host_memory_;
  std::vector<Mapping> mappings_;
};

}  // namespace polykern::icd
