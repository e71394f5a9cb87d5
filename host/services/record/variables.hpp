#pragma once

// How the recorder, in the program's process, is told what to do.
namespace polykern::recording {

constexpr const char* kRecorderFile = "libpolykern-recorder.so";

/// The real drivers' libraries, with colons between them.
constexpr const char* kDriversVariable = "POLYKERN_RECORDER_DRIVERS";
/// The one device to show, with tabs between: its place among its namesakes, its platform's name, and its
/// own.
constexpr const char* kDeviceVariable = "POLYKERN_RECORDER_DEVICE";
/// The folder for journals; see host/services/profile/journal_format.hpp.
constexpr const char* kProfileVariable = "POLYKERN_RECORDER_PROFILE";
/// The folder for launches; see host/services/capture/staging.hpp.
constexpr const char* kCaptureVariable = "POLYKERN_RECORDER_CAPTURE";

}  // namespace polykern::recording
