#pragma once

#include <filesystem>
#include <functional>
#include <polykern/export.hpp>

// For a command-line program that owns its process. A library or an interpreter needs none of this.

namespace polykern {

/// Calls `handler` on a thread of its own at the first SIGINT, SIGTERM or SIGHUP; on Windows, at Ctrl-C,
/// Ctrl-Break or the closing of the console. Call it before any other thread starts.
///
/// The signal is blocked and waited for, rather than handled, because drivers replace signal handlers.
/// Writing to a closed pipe or past a file size limit becomes an ordinary error too.
POLYKERN_API void on_interrupt(std::function<void()> handler);

/// Ends the process without the exit handlers, which might wait for a driver. Its scratch folders are
/// removed.
[[noreturn]] POLYKERN_API void exit_now(int status);

/// Makes standard output and error take UTF-8, escape sequences and bare line feeds, until the process ends.
/// Only Windows needs it.
POLYKERN_API void prepare_console();

/// The text as one word of a command for the system's shell, quoted if it must be.
POLYKERN_API std::string shell_word(std::string_view text);
POLYKERN_API std::filesystem::path executable_path();
POLYKERN_API bool standard_error_is_terminal();

/// What a RuntimeOptions::worker calls when it is started with the arguments `worker FOLDER`.
[[noreturn]] POLYKERN_API void serve_worker(const std::filesystem::path& folder);

}  // namespace polykern
