#include "handles.hpp"

namespace polykern::c {
namespace {

thread_local std::string last_error;

pk_status failed(pk_status status, const char* message) noexcept try {
  last_error = message;
  return status;
} catch (const std::bad_alloc&) {
  last_error.clear();
  return status;
}

}  // namespace

pk_status status_of_failure() noexcept try { throw; } catch (const InputError& error) {
  return failed(PK_INPUT_ERROR, error.what());
} catch (const UnsupportedError& error) {
  return failed(PK_UNSUPPORTED, error.what());
} catch (const BuildError& error) {
  return failed(PK_BUILD_ERROR, error.what());
} catch (const OutOfMemoryError& error) {
  return failed(PK_OUT_OF_MEMORY, error.what());
} catch (const DeviceError& error) {
  return failed(PK_DEVICE_ERROR, error.what());
} catch (const std::bad_alloc&) {
  return failed(PK_OUT_OF_MEMORY, "the host is out of memory");
} catch (const std::exception& error) {
  return failed(PK_OTHER_ERROR, error.what());
}

}  // namespace polykern::c

const char* pk_error() { return polykern::c::last_error.c_str(); }
