# What the scripts share. Source it; it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

BUILD_PACKAGES=(g++ cmake ninja-build pkg-config ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libhwy-dev
  libspdlog-dev libcli11-dev nlohmann-json3-dev zlib1g-dev libpng-dev libxxhash-dev libmpfr-dev libpugixml-dev
  libtomlplusplus-dev libhpdf-dev fonts-liberation2)
# The peers and MPI are optional in a build, but the tests cover them.
TEST_PACKAGES=(ccache doctest-dev chromium clinfo oclgrind libopenblas-dev libclblast-dev libsharp-dev libopenmpi-dev openmpi-bin
  clang-19 rocm-device-libs dpkg-dev file jq procps gdb gcc-12-offload-nvptx default-jdk-headless libjna-java flam3-utils flam3-palette
  poppler-utils man-db zsh fish)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == *installed &&
      $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != not-* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# An environment with what builds, tests and lints the Python package.
PYTHON_TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/polykern-python
install_python_tools() {
  install_packages python3-dev python3-venv
  [[ -x $PYTHON_TOOLS/bin/pip ]] || python3 -m venv "$PYTHON_TOOLS"
  "$PYTHON_TOOLS/bin/pip" install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
}

# Configures a build folder with the given options, keeping the generator of one that exists.
configure() {
  local folder=$1 first_time=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]]; then
    first_time=(-G Ninja)
    if command -v ccache >/dev/null; then first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  cmake -B "$folder" "${first_time[@]}" --log-level=WARNING "$@"
}

# Usage: run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  local skips=$PWD/$1/skips.txt
  : >"$skips"
  POLYKERN_TEST_SKIPS=$skips ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}" &&
    tools/scripts/report-skips "$skips"
}

# Usage: build_sanitized TARGET [CMAKE_OPTION...]
build_sanitized() {
  install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" clang-19 libclang-rt-19-dev libomp-19-dev llvm-19
  CC=clang-19 CXX=clang++-19 configure build-sanitized -DPOLYKERN_SANITIZE=ON \
    -DPOLYKERN_CUDA=OFF -DPOLYKERN_MPI=OFF -DPOLYKERN_PEERS=OFF "${@:2}"
  cmake --build build-sanitized --target "$1"
  # PoCL alone: Mesa leaks from a module that it has unloaded, which no suppression can name.
  install -D -t build-sanitized/vendors /etc/OpenCL/vendors/pocl.icd
  export OCL_ICD_VENDORS=$PWD/build-sanitized/vendors/
  # Tests ask for impossible amounts of memory, and crash drivers on purpose.
  export ASAN_OPTIONS=allocator_may_return_null=1:handle_segv=0:handle_abort=0 UBSAN_OPTIONS=print_stacktrace=1
  # LeakSanitizer misjudges the extent of a loaded library's thread-local storage, and may crash reading it.
  ASAN_OPTIONS+=:intercept_tls_get_addr=0
  export LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks_in_drivers.txt:print_suppressions=0
}

# Lets ccache share its work between checkouts.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
