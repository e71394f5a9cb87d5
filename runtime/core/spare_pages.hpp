#pragma once

#include "runtime/os/pages.hpp"

// Host memory that results have been freed from. The system clears new pages, which takes several times as
// long as an elementwise operation takes to fill them.
namespace polykern::core {

/// Pages of exactly that size, which hold anything; empty if there are none.
os::Pages take_spare_pages(std::size_t bytes);
/// Keeps them, and frees the oldest beyond a limit.
void keep_spare_pages(os::Pages pages, std::size_t bytes) noexcept;
/// Returns whether there were any.
bool free_spare_pages();

}  // namespace polykern::core
