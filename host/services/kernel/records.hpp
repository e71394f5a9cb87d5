#pragma once

#include "host/io/records.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::services {

/// Throws InputError, naming the field, unless the records are laid out as the parameter's struct is.
void require_same_layout(const io::Records& records, const source::Parameter& parameter);

}  // namespace polykern::services
