#pragma once

#include <polykern/results.hpp>

#include "runtime/core/json.hpp"

// The results' structs as JSON, for files and for messages between processes.

namespace polykern {

void to_json(core::Json& json, const Fields& fields);
void from_json(const core::Json& json, Fields& fields);
void to_json(core::Json& json, const OutputDifference& difference);
void to_json(core::Json& json, const Report& report);
void from_json(const core::Json& json, Report& report);
void to_json(core::Json& json, const Result& result);
void from_json(const core::Json& json, Result& result);
void to_json(core::Json& json, const DeviceRecord& device);
void from_json(const core::Json& json, DeviceRecord& device);

POLYKERN_JSON(Share, device, fraction, variant)

}  // namespace polykern
