#pragma once

#include <cstddef>
#include <cstdint>
#include <polykern/dtype.hpp>

// One thread's part of the host's peaks, in the widest vectors it has. Memory is page-aligned, and counts are
// multiples of a page.
namespace polykern::services {

void copy_words(std::uint32_t* to, const std::uint32_t* from, std::size_t count);
std::uint32_t sum_words(const std::uint32_t* from, std::size_t count);
/// Runs chains of multiply-adds of f32, f64 or u32, and returns how many operations that was.
double multiply_add(DType type, int rounds);

}  // namespace polykern::services
