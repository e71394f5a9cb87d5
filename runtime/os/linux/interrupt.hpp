#pragma once

#include <csignal>

namespace polykern::os {

/// This thread's signal mask, without what `on_interrupt` added to it.
sigset_t mask_without_interrupts();

/// Until it is called with 0, the signals of `on_interrupt` go to that process instead of to the handler.
void relay_interrupts_to(pid_t process);

}  // namespace polykern::os
