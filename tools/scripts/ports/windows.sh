# Where the Windows build keeps things, and how its programs run. Source it.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

ports=${XDG_CACHE_HOME:-$HOME/.cache}/polykern-ports
WINDOWS_LIBRARIES=$ports/windows
WINDOWS_NVRTC=$ports/windows-nvrtc
# A prefix of its own, since the tests write to the registry. Wine takes the encoding of file names from the locale.
export WINEPREFIX=$ports/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8

start_wine() {
  local folders=("$PWD/build-windows/compiler" "$WINDOWS_LIBRARIES/bin" "$WINDOWS_NVRTC/nvidia/cuda_nvrtc/bin"
    /usr/x86_64-w64-mingw32/lib "$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=libgomp-1.dll)")")
  WINEPATH=$(printf 'Z:%s;' "${folders[@]}" | tr / '\\')
  export WINEPATH
  # Wine's own processes would otherwise start with a test, and hold its output open.
  mkdir -p "$WINEPREFIX"
  wineserver -p60 </dev/null &>/dev/null || true # it may be running
  wineboot </dev/null &>/dev/null
  wine reg add 'HKCU\Software\Wine' /v Version /d win10 /f >/dev/null
}
