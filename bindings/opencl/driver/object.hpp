#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "api.hpp"
#include "spin_lock.hpp"

namespace polykern::icd {

/// What the program has a handle to. It lives while the program or another object refers to it.
///
/// A handle is looked up rather than dereferenced, so a stale or foreign one gives `kInvalid`, not a crash.
template <class Derived, class Handle, cl_int kInvalid>
class Object : public std::enable_shared_from_this<Derived> {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() {
    const std::scoped_lock lock(living().mutex);
    living().objects.erase(handle());
    ++living().destructions;
  }

  Handle handle() const { return reinterpret_cast<Handle>(const_cast<const cl_icd_dispatch**>(&dispatch_)); }

  /// Hands it to the program, with one reference.
  Handle publish() {
    const std::scoped_lock lock(living().mutex);
    living().objects.emplace(handle(), this);
    references_ = 1;
    self_ = this->shared_from_this();
    return handle();
  }

  static std::shared_ptr<Derived> find(Handle handle, cl_int invalid = kInvalid) {
    const std::scoped_lock lock(living().mutex);
    const auto found = living().objects.find(handle);
    require(found != living().objects.end(), invalid);
    std::shared_ptr<Derived> object = found->second->weak_from_this().lock();
    require(object != nullptr, invalid);
    return object;
  }

  /// As `find`, for calls that are made for every launch. It relies on the program's own reference.
  static Derived& borrow(Handle handle) {
    // A thread's last answer holds until any object of this kind is destroyed.
    thread_local std::pair<Object*, std::uint64_t> last{nullptr, UINT64_MAX};
    if (last.second != living().destructions || last.first->handle() != handle) {
      const std::scoped_lock lock(living().mutex);
      const auto found = living().objects.find(handle);
      require(found != living().objects.end(), kInvalid);
      last = {found->second, living().destructions};
    }
    return static_cast<Derived&>(*last.first);
  }

  static void retain(Handle handle) {
    const std::shared_ptr<Derived> object = find(handle);
    const std::scoped_lock lock(living().mutex);
    ++object->references_;
    object->self_ = object;
  }

  static void release(Handle handle) {
    const std::shared_ptr<Derived> object = find(handle);  // so that it is destroyed after the lock
    const std::scoped_lock lock(living().mutex);
    require(object->references_ != 0, kInvalid);
    if (--object->references_ == 0) object->self_.reset();
  }

  /// The program's own, or 1 if only other objects hold it.
  cl_uint reference_count() const {
    const std::scoped_lock lock(living().mutex);
    return std::max(references_, 1U);
  }

 private:
  struct Living {
    SpinLock mutex;
    std::unordered_map<Handle, Object*> objects;
    std::atomic<std::uint64_t> destructions{0};
  };
  // Never destroyed: programs release objects in their own static destructors.
  static Living& living() {
    static auto& all = *new Living;
    return all;
  }

  const cl_icd_dispatch* const dispatch_ = &dispatch_table();  // where the loader expects a handle to point
  cl_uint references_ = 0;
  std::shared_ptr<Derived> self_;
};

/// Calls the program's destructor callbacks, the newest first, when it is destroyed.
class DestructorCallbacks {
 public:
  ~DestructorCallbacks() {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back()();
  }

  void add(std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_back(std::move(callback));
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

/// A list of the API, given as a count and a pointer: both or neither.
template <class T>
std::span<const T> list_of(cl_uint count, const T* items, cl_int invalid = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), invalid);
  return {items, count};
}

/// A list of names and values that ends in 0.
template <class T>
class Properties {
 public:
  /// Each name must be `known`, and come once.
  Properties(const T* list, std::initializer_list<T> known, cl_int invalid) {
    if (list == nullptr) return;
    for (; *list != 0; list += 2) {
      require(std::ranges::count(known, *list) != 0 && !find(*list), invalid);
      words_.insert(words_.end(), list, list + 2);
    }
    words_.push_back(0);
  }

  std::optional<T> find(T name) const {
    for (std::size_t index = 0; index + 1 < words_.size(); index += 2) {
      if (words_[index] == name) return words_[index + 1];
    }
    return std::nullopt;
  }
  /// As given; empty for a null list.
  const std::vector<T>& words() const { return words_; }

 private:
  std::vector<T> words_;
};

}  // namespace polykern::icd
