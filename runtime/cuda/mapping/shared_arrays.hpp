#pragma once

#include <map>
#include <string>

namespace polykern::cuda {

/// CUDA holds a kernel's declared shared arrays to 48 KiB, and gives the rest of the card's only as dynamic
/// shared memory. This rewrites PTX so that those arrays lie at the start of that.
///
/// Returns the bytes that they take there, for each kernel's symbol.
std::map<std::string, std::size_t> move_shared_arrays(std::string& ptx);

}  // namespace polykern::cuda
