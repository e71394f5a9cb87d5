#pragma once

#include <memory>

namespace polykern::os {

using AnyObject = std::unique_ptr<void, void (*)(void*)>;
void keep_until_thread_ends(AnyObject object);

/// This thread's own T, which is destroyed when the thread ends. Use it instead of a thread_local with a
/// destructor, which MinGW-w64 runs after it has freed the variable.
template <class T>
T& of_this_thread() {
  thread_local T* own = nullptr;
  if (own == nullptr) {
    AnyObject made(new T(), [](void* object) { delete static_cast<T*>(object); });
    T* const object = static_cast<T*>(made.get());
    keep_until_thread_ends(std::move(made));
    own = object;
  }
  return *own;
}

}  // namespace polykern::os
