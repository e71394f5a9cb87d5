#pragma once

#include <functional>

// Event callbacks run in order on a thread of their own, so one may block, or take a lock that a waiter
// holds.
namespace polykern::icd {

void call_back(std::function<void()> callback);

/// Many programs take it that a wait returns after the callbacks, though OpenCL does not say so. This gives
/// them a few milliseconds to finish.
void let_callbacks_finish();

}  // namespace polykern::icd
