#pragma once

#include <string>

namespace polykern::test {

/// Records that the current test, or a part of it, does not run. Skips are counted and printed at the end,
/// and CI fails on one whose reason is not in tests/expected_skips.txt.
void skip(const std::string& reason);

}  // namespace polykern::test
