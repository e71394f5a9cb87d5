#pragma once

#include <filesystem>
#include <polykern/results.hpp>

#include "host/workloads/flame/genome.hpp"

// The XML files of flam3 and Apophysis. Each function throws InputError, with the line, for a damaged one.
namespace polykern::workloads::flame {

std::size_t count_flames(const std::filesystem::path& path);

/// Checks one flame of a file, and returns it as XML that needs no other file. `which` is its name or number;
/// the first if empty. With `has_other_palette`, a palette that it names by number is not looked up.
std::string read_genome(const std::filesystem::path& path, std::string_view which, bool has_other_palette,
                        const Monitor& monitor);

/// What `read_genome` returned. One with no palette gets the default.
Genome parse_genome(const std::string& xml);

}  // namespace polykern::workloads::flame
