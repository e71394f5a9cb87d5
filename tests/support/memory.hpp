#pragma once

#include "tests/support/system.hpp"

namespace polykern::test {

/// Whether this is built with AddressSanitizer, which makes any measure of memory meaningless.
#ifdef POLYKERN_SANITIZED
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

}  // namespace polykern::test
