#pragma once

namespace polykern::cpu {

struct Vectors {
  const char* target;
  unsigned bytes;
};

/// The instruction set that Highway's dispatch picks on this CPU.
Vectors best_vectors();

/// The length of this CPU's SVE vectors if there is code for it, else 0. At 128 bits NEON is as wide.
unsigned sve_bits();

}  // namespace polykern::cpu
