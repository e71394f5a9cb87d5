#include "movers.hpp"

#include <cstring>

namespace polykern::icd {
namespace {

// For what the copy engines do not take in one piece. A layout is an offset and two pitches, in words.
constexpr std::string_view kBoxKernels = R"(
ulong place(ulong4 layout) {
  return layout.x + get_global_id(0) + layout.y * get_global_id(1) + layout.z * get_global_id(2);
}
kernel void copy(global WORD* to, ulong4 to_layout, ulong width, global const WORD* from, ulong4 from_layout) {
  if (get_global_id(0) < width) to[place(to_layout)] = from[place(from_layout)];
}
kernel void fill(global WORD* to, ulong4 layout, ulong width, WORD pattern) {
  if (get_global_id(0) < width) to[place(layout)] = pattern;
})";
constexpr std::size_t kWidestAccess = 16;
constexpr std::size_t kBoxGroupSize = 256;

pk::Kernel box_kernel(Device& device, std::string_view name, std::size_t word_bytes) {
  constexpr std::array kWords{"uchar", "ushort", "uint", "uint2", "uint4", "uint8", "uint16", "ulong16"};
  static std::mutex mutex;
  static auto& programs = *new std::map<std::pair<Device*, std::size_t>, pk::Program>;
  const std::scoped_lock lock(mutex);
  auto found = programs.find({&device, word_bytes});
  if (found == programs.end()) {
    const BuildOptions options{.defines = {{"WORD", kWords.at(std::countr_zero(word_bytes))}}};
    found = programs.emplace(std::pair(&device, word_bytes), device.engine.build(kBoxKernels, options)).first;
  }
  return found->second.kernel(name);
}

// The widest that every row of the box starts and ends on.
std::size_t word_bytes_for(const Layout& layout, const Box& box) {
  const std::size_t bits = layout.offset | box[0] | (box[1] > 1 ? layout.row_pitch : 0) |
                           (box[2] > 1 ? layout.slice_pitch : 0) | kWidestAccess;
  return std::size_t{1} << std::countr_zero(bits);
}

cl_ulong4 in_words(const Layout& layout, std::size_t word_bytes) {
  return {{layout.offset / word_bytes, layout.row_pitch / word_bytes, layout.slice_pitch / word_bytes}};
}

Range range_over(const Box& box, std::size_t word_bytes) {
  const std::size_t width = box[0] / word_bytes;
  const std::size_t group = std::min(std::bit_ceil(width), kBoxGroupSize);
  return {.global = {round_up(width, group), box[1], box[2]}, .local = {group, 1, 1}};
}

AnyArray run_of(const AnyArray& bytes, const Layout& layout, const Box& box) {
  return bytes.slice(layout.offset, DType::opaque, {bytes_in(box)});
}

pk::Event copy_on_device(Device& device, const AnyArray& to, const Layout& to_layout, const AnyArray& from,
                         const Layout& from_layout, const Box& box) {
  if (to_layout.is_contiguous(box) && from_layout.is_contiguous(box))
    return device.engine.copy(run_of(to, to_layout, box), run_of(from, from_layout, box));
  const std::size_t word = std::min(word_bytes_for(to_layout, box), word_bytes_for(from_layout, box));
  return box_kernel(device, "copy", word)
      .launch(range_over(box, word), inout(to), in_words(to_layout, word), cl_ulong{box[0] / word}, in(from),
              in_words(from_layout, word));
}

// Each copy doubles what is filled, up to a block that stays in the cache.
void fill_run(std::byte* run, std::size_t size, std::span<const std::byte> pattern) {
  constexpr std::size_t kBlockBytes = 16 << 10;
  std::ranges::copy(pattern, run);
  for (std::size_t filled = pattern.size(); filled < size;) {
    const std::size_t more = std::min({filled, size - filled, kBlockBytes});
    std::memcpy(run + filled, run, more);
    filled += more;
  }
}

}  // namespace

// Only packed bytes cross the bus. The device gathers them, and the host scatters them.
void read_box(Device& device, std::byte* to, const Layout& to_layout, const Memory& from,
              const Layout& from_layout, const Box& box) {
  if (from.in_place != nullptr) return copy_box(to, to_layout, from.in_place, from_layout, box);
  const bool is_packed = from_layout.is_contiguous(box);
  const AnyArray packed = is_packed ? run_of(from.bytes, from_layout, box)
                                    : AnyArray::uninitialized(DType::opaque, {bytes_in(box)});
  if (!is_packed) copy_on_device(device, packed, Layout::packed(box), from.bytes, from_layout, box);
  if (to_layout.is_contiguous(box)) return packed.copy_to({to + to_layout.offset, packed.size()});
  copy_box(to, to_layout, packed.clone().read_bytes().data(), Layout::packed(box), box);
}

void write_box(Device& device, const Memory& to, const Layout& to_layout, const std::byte* from,
               const Layout& from_layout, const Box& box) {
  if (to.in_place != nullptr) return copy_box(to.in_place, to_layout, from, from_layout, box);
  if (to_layout.is_contiguous(box) && from_layout.is_contiguous(box))
    return device.engine.upload(run_of(to.bytes, to_layout, box), {from + from_layout.offset, bytes_in(box)});
  const AnyArray packed(DType::opaque, {bytes_in(box)});
  copy_box(packed.write_bytes().data(), Layout::packed(box), from, from_layout, box);
  copy_on_device(device, to.bytes, to_layout, packed, Layout::packed(box), box).wait();
}

pk::Event copy_box(Device& device, const Memory& to, const Layout& to_layout, const Memory& from,
                   const Layout& from_layout, const Box& box) {
  if (to.in_place == nullptr)
    return copy_on_device(device, to.bytes, to_layout, from.bytes, from_layout, box);
  copy_box(to.in_place, to_layout, from.in_place, from_layout, box);
  return {};
}

pk::Event fill_box(Device& device, const Memory& to, const Layout& layout, const Box& box,
                   std::span<const std::byte> pattern) {
  const Box runs = layout.is_contiguous(box) ? Box{bytes_in(box), 1, 1} : box;
  if (to.in_place != nullptr) {
    for (std::size_t row = 0; row < runs[1] * runs[2]; ++row)
      fill_run(to.in_place + layout.offset_of_row(runs, row), runs[0], pattern);
    return {};
  }
  if (layout.is_contiguous(box) && std::ranges::count(pattern, pattern[0]) == std::ssize(pattern))
    return device.engine.fill(run_of(to.bytes, layout, box), pattern[0]);
  std::vector<std::byte> word(std::max(word_bytes_for(layout, runs), pattern.size()));
  fill_run(word.data(), word.size(), pattern);
  return box_kernel(device, "fill", word.size())
      .launch(range_over(runs, word.size()), inout(to.bytes), in_words(layout, word.size()),
              cl_ulong{runs[0] / word.size()}, Argument(word, DType::opaque));
}

}  // namespace polykern::icd
