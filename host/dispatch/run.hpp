#pragma once

#include "host/dispatch/call.hpp"

namespace polykern::dispatch {

/// Does one piece. It is written once, for a single device, and may be called from several threads at a time.
using Body = std::function<void(Call&, const Piece&)>;

/// Runs a job: in one piece where one device can hold it, else streamed or shared, and fills in the report.
/// Where a driver refuses memory that its device seemed to have, the job goes on in smaller pieces.
void run(const Team& team, const Job& job, const CallOptions& options, const Body& body);

/// Throws InputError if a view of the caller's conflicts with an operand, whichever device would do the work.
/// `run` asks; a workload that holds its operands on the host itself asks first.
void require_access(const std::vector<Operand>& operands);

/// Adds a later call's times and notes to `total`, for a workload made of several jobs.
void accumulate(Report& total, const Report& part);

}  // namespace polykern::dispatch
