// An NVRTC of version POLYKERN_NVRTC_MAJOR, which knows that version's cards and compiles nothing.
#include <algorithm>
#include <array>

namespace {

constexpr std::array kCards{75, 80, 90, 60, 70};
constexpr int kCardsKnown = POLYKERN_NVRTC_MAJOR < 13 ? 5 : 3;

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = POLYKERN_NVRTC_MAJOR;
  *minor = 0;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = kCardsKnown;
  return 0;
}

int nvrtcGetSupportedArchs(int* cards) {
  std::copy_n(kCards.begin(), kCardsKnown, cards);
  return 0;
}

const char* nvrtcGetErrorString(int /*code*/) { return "FAKE_NVRTC"; }

#define POLYKERN_FAILS(name) \
  int name() { return 1; }
POLYKERN_FAILS(nvrtcAddNameExpression)
POLYKERN_FAILS(nvrtcCompileProgram)
POLYKERN_FAILS(nvrtcCreateProgram)
POLYKERN_FAILS(nvrtcDestroyProgram)
POLYKERN_FAILS(nvrtcGetCUBIN)
POLYKERN_FAILS(nvrtcGetCUBINSize)
POLYKERN_FAILS(nvrtcGetLoweredName)
POLYKERN_FAILS(nvrtcGetPTX)
POLYKERN_FAILS(nvrtcGetPTXSize)
POLYKERN_FAILS(nvrtcGetProgramLog)
POLYKERN_FAILS(nvrtcGetProgramLogSize)
}
