#pragma once

#include "host/arrays/cpu/interpreter.hpp"

namespace polykern::arrays {

/// Whether that many elements are worth sharing among threads.
inline bool is_worth_sharing(const Program& program) { return program.count * program.steps.size() > 65536; }

/// As Engine::reduce and Engine::scan, into host memory.
void reduce_on_host(const HostProgram& host, const Folding& folding, DType type, std::byte* result);
void scan_on_host(const HostProgram& host, const Folding& folding, std::byte* result);

}  // namespace polykern::arrays
