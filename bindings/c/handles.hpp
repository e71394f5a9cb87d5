#pragma once

#include <polykern.h>

#include <polykern/device.hpp>

struct pk_device {
  polykern::Team team;
  std::string id;
  std::string name;
};

struct pk_array {
  polykern::AnyArray elements;
};

namespace polykern::c {

/// Keeps the message of the exception being handled for pk_error, and returns its status.
pk_status status_of_failure() noexcept;

/// No exception may reach C.
template <class Work>
pk_status guarded(const Work& work) noexcept try {
  work();
  return PK_OK;
} catch (...) {
  return status_of_failure();
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is null");
  return pointer;
}

/// Gives the caller what `make` returns, as a new handle.
template <class Handle, class Make>
pk_status create(Handle** result, const Make& make) noexcept {
  return guarded([&] {
    *required(result, "the place for the new handle") = nullptr;
    *result = new Handle(make());
  });
}

/// The enumerator with that number, if it is no later than `last`.
template <class Enum>
Enum checked_enum(int number, Enum last, const char* name) {
  if (number < 0 || number > static_cast<int>(last))
    throw InputError(std::to_string(number) + " is no " + name);
  return static_cast<Enum>(number);
}

inline DType type_of(pk_type type) {
  static_assert(PK_F16 == static_cast<int>(DType::f16) && PK_C128 == static_cast<int>(DType::c128));
  return checked_enum(type, DType::c128, "pk_type");
}
inline const Team& team_of(const pk_device* device) { return required(device, "the device")->team; }
inline const AnyArray& elements_of(const pk_array* array, const char* name) {
  return required(array, name)->elements;
}

}  // namespace polykern::c
