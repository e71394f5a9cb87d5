# Cross-builds for 64-bit Arm Linux with Debian's g++-aarch64-linux-gnu. POLYKERN_SYSROOT names a folder into which
# Debian's arm64 packages are unpacked, as tools/scripts/ports/arm does.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES POLYKERN_SYSROOT)
if(NOT IS_DIRECTORY "${POLYKERN_SYSROOT}/usr/lib/aarch64-linux-gnu")
  message(FATAL_ERROR "Set POLYKERN_SYSROOT to a folder with arm64 libraries in usr/lib/aarch64-linux-gnu.")
endif()
set(CMAKE_SYSROOT ${POLYKERN_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${POLYKERN_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${POLYKERN_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${POLYKERN_SYSROOT}/usr/share/pkgconfig)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${POLYKERN_SYSROOT})
