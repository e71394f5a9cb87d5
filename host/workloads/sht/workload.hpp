#pragma once

#include "host/files/file_job.hpp"
#include "host/workloads/sht/sizes.hpp"

namespace polykern::workloads::sht {

/// One case of a sweep.
Settings draw_case(const Settings& settings, const Draw& draw);
/// Its subcommand.
FileOperation on_files();

/// Random coefficients of a real field: those of order 0 have no imaginary part.
AnyArray random_coefficients(const ShtOptions& options);

/// Checks a sample of a transform's results against the definition, summed in extended precision.
Verdict verify(const ShtPlan& plan, Direction direction, const AnyArray& to, const AnyArray& from);
/// Checks that every coefficient came back from a round trip.
Verdict verify_return(const ShtOptions& options, const AnyArray& returned, const AnyArray& coefficients);

}  // namespace polykern::workloads::sht
