#pragma once

#include <nvrtc.h>

#include <climits>
#include <string>
#include <vector>

// A machine may have several NVRTCs, and each suits only some cards and drivers.
namespace polykern::cuda {

// clang-format off
#define POLYKERN_NVRTC_FUNCTIONS(X)                                                                       \
  X(nvrtcAddNameExpression) X(nvrtcCompileProgram) X(nvrtcCreateProgram) X(nvrtcDestroyProgram)           \
  X(nvrtcGetCUBIN) X(nvrtcGetCUBINSize) X(nvrtcGetErrorString) X(nvrtcGetLoweredName)                     \
  X(nvrtcGetNumSupportedArchs) X(nvrtcGetPTX) X(nvrtcGetPTXSize) X(nvrtcGetProgramLog)                    \
  X(nvrtcGetProgramLogSize) X(nvrtcGetSupportedArchs) X(nvrtcVersion)
// clang-format on

struct Nvrtc {
#define POLYKERN_DECLARE(name) decltype(&::name) name = nullptr;
  POLYKERN_NVRTC_FUNCTIONS(POLYKERN_DECLARE)
#undef POLYKERN_DECLARE
  int version = 0;                 ///< As CUDA counts: 13000 for 13.0.
  std::vector<int> architectures;  ///< 90 for sm_90.
  std::string error;               ///< Why it cannot be used; empty if it can.
};

/// What a program is compiled for.
struct Card {
  std::string architecture;  ///< Such as "sm_90".
  int driver_version = INT_MAX;
};

/// An NVRTC, and what it generates for a card.
struct Toolchain {
  const Nvrtc* nvrtc;
  int architecture;   ///< The card's, or the nearest below it that this NVRTC knows.
  bool makes_ptx;     ///< For a card that it does not know. A cubin needs no JIT compilation.
  bool suits_driver;  ///< Whether the driver can load what it generates.
};

/// The first NVRTC that suits the card and its driver, else the first that suits the card. They are those
/// listed in POLYKERN_NVRTC_LIBRARY, else the installed ones, newest first. Throws UnsupportedError if none
/// suits the card.
Toolchain toolchain_for(const Card& card);

/// Why no NVRTC can be used; empty if one can.
std::string nvrtc_error();

/// "13.0" for 13000.
std::string version_text(int version);

}  // namespace polykern::cuda
