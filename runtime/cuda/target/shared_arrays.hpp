#pragma once

#include <map>
#include <string>

namespace polykern::cuda {

/// CUDA limits static shared memory to 48 KiB, and offers the rest only as dynamic shared memory. This
/// rewrites PTX to put the static arrays at the start of the dynamic allocation.
///
/// Returns the bytes that they take there, for each kernel's symbol.
std::map<std::string, std::size_t> move_shared_arrays(std::string& ptx);

}  // namespace polykern::cuda
