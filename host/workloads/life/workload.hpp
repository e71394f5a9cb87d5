#pragma once

#include <polykern/life.hpp>

#include "host/files/file_job.hpp"
#include "host/io/life_parts.hpp"

namespace polykern::workloads::life {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files();
void run_on_cluster(FileJob& job, std::uint64_t generations);

/// In the order of LifeEdges.
inline std::vector<std::string> edge_names() { return {"torus", "dead"}; }
/// The width and height that `size` gives.
std::pair<std::size_t, std::size_t> size_from(const Settings& settings);
/// The chosen rows of the file that `pattern` names, else of random cells.
io::LifeStrip read_strip(const FileJob& job, const io::LifeRowChooser& choose);
/// Records what a finished run found.
void conclude(FileJob& job, const io::LifeOutline& whole, std::uint64_t population, std::uint64_t generations,
              const LifeOptions& options);
/// `rule` and `edges`, each else from `pattern` if there is one.
LifeOptions options_from(const Settings& settings, const io::LifeOutline* pattern = nullptr);

/// Checks a board and its population by a method that shares nothing with the variants: every cell where that
/// is quick, and otherwise windows, each grown from all the cells that can reach it.
Verdict verify(const LifeBoard& end, std::uint64_t population, const LifeBoard& start,
               std::uint64_t generations, const LifeOptions& options);
/// The same for the rows `checked`, which `end` holds. `start` holds those that `rows_to_verify_from` gives.
Verdict verify_strip(const io::LifeStrip& end, io::LifeRows checked, const io::LifeStrip& start,
                     std::uint64_t generations, const LifeOptions& options);
io::LifeRows rows_to_verify_from(io::LifeRows checked, std::size_t height, std::uint64_t generations);

}  // namespace polykern::workloads::life
