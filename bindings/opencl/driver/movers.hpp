#pragma once

#include "memory.hpp"

// What transfer commands do. Boxes are not empty, and fit their memory.
namespace polykern::icd {

// These two return when the bytes have arrived.
void read_box(Device& device, std::byte* to, const Layout& to_layout, const Memory& from,
              const Layout& from_layout, const Box& box);
void write_box(Device& device, const Memory& to, const Layout& to_layout, const std::byte* from,
               const Layout& from_layout, const Box& box);

// These two are queued, on a device that has a queue.
pk::Event copy_box(Device& device, const Memory& to, const Layout& to_layout, const Memory& from,
                   const Layout& from_layout, const Box& box);
/// The pattern's size is a power of two, which divides the offset, the pitches and the rows.
pk::Event fill_box(Device& device, const Memory& to, const Layout& layout, const Box& box,
                   std::span<const std::byte> pattern);

}  // namespace polykern::icd
