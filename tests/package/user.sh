# What a user does with polykern, for the scripts that have got it to them in some way. Source it.
set -euo pipefail

fail() {
  echo "$*" >&2
  exit 1
}

# Makes a CMake project of the manual's C++ examples. Usage: write_user_project SOURCE FOLDER
# An example with a `main` is built and run. The others become functions, which are built and linked.
write_user_project() {
  mkdir -p "$2"
  cp "$1/tests/package/CMakeLists.txt.user" "$2/CMakeLists.txt"
  cp "$1/tests/package/fragments.inc" "$2/fragments.cpp"
  awk -v folder="$2" '
    /^```cpp$/ { inside = 1; code = ""; next }
    inside && /^```$/ {
      inside = 0
      ++count
      if (code ~ /int main\(/) printf "%s", code >(folder "/program_" count ".cpp")
      else printf "void fragment_%d() {\n%s}\n", count, code >>(folder "/fragments.cpp")
    }
    inside { code = code $0 "\n" }' "$1/README.md" "$1"/docs/*/*.md
}

# Usage: build_user_project FOLDER [CMAKE_OPTION...]
build_user_project() {
  cmake -S "$1" -B "$1/build" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$1/build"
}

run_user_programs() {
  local program
  for program in "$1"/build/program_*; do "$program"; done
  [[ $("$1/build/program_1") == 54 ]] || fail "the README's example does not print 54"
}

# A verified picture from one device, a verified table of every device, and its charts.
# Usage: run_main_job COMMAND [DEVICE]
run_main_job() {
  local start
  "$1" fractal mandelbrot --size 320x200 --verify -d "${2:-opencl}" -o picture.png
  [[ $(head -c 4 picture.png | tail -c 3) == PNG ]] || fail "no picture was drawn"
  "$1" bench fractal add matmul --size 64,128 --seconds 0.01 -o results.json
  rm -rf figures
  "$1" report results.json --figures figures
  for start in 'svg:<svg' 'pdf:%PDF' 'tex:\begin{tabular}'; do
    grep -qF "${start#*:}" figures/*."${start%%:*}" || fail "no figure was saved as ${start%%:*}"
  done
}
