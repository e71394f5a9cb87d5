#pragma once

namespace polykern::cpu {

struct Vectors {
  const char* target;
  unsigned bytes;
};

/// The instruction set that Highway's dispatch picks on this CPU.
Vectors best_vectors();

}  // namespace polykern::cpu
