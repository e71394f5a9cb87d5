#include "host/dispatch/progress.hpp"

#include <exception>

namespace polykern::dispatch {

void with_guarded_progress(const CallOptions& options, const std::function<void(const CallOptions&)>& work) {
  if (!options.progress) return work(options);
  struct CallerGaveUp {};     // not an Error, so nothing tries to recover from it
  std::exception_ptr thrown;  // calls of `progress` never overlap
  CallOptions guarded = options;
  guarded.progress = [&](double fraction) {
    try {
      if (!thrown) return options.progress(fraction);
    } catch (...) {
      thrown = std::current_exception();
    }
    throw CallerGaveUp();
  };
  try {
    work(guarded);
  } catch (...) {
    if (!thrown) throw;
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace polykern::dispatch
