#pragma once

#include <polykern/export.hpp>
#include <stdexcept>

namespace polykern {

/// The base of everything the library throws. A message says what was tried, where, and what to do.
class POLYKERN_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's arguments or files are wrong, or a file cannot be written.
class POLYKERN_API InputError : public Error {
 public:
  using Error::Error;
};

/// An array or an argument has a type that cannot be used there.
class POLYKERN_API TypeError : public InputError {
 public:
  using InputError::InputError;
};

/// An index or an axis is out of range, or does not suit the array's shape.
class POLYKERN_API IndexError : public InputError {
 public:
  using InputError::InputError;
};

/// A number does not fit the type that it must take.
class POLYKERN_API OverflowError : public InputError {
 public:
  using InputError::InputError;
};

/// The device is missing, or cannot do what was asked.
class POLYKERN_API UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// A kernel did not compile. The message holds the compiler's log.
class POLYKERN_API BuildError : public Error {
 public:
  using Error::Error;
};

/// The host or a device has too little memory.
class POLYKERN_API OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// A driver reported a failure.
class POLYKERN_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A kernel wrote outside its buffer; see RuntimeOptions::guard_zones.
class POLYKERN_API CheckError : public Error {
 public:
  using Error::Error;
};

/// The caller's stop token ended the work.
class POLYKERN_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace polykern
