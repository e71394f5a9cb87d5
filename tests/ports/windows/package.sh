#!/usr/bin/env bash
# Usage: package.sh BUILD_FOLDER   The .zip runs as unpacked, with none of the build's DLLs or its compiler in reach.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$1" && cpack -B "$work/made" >/dev/null)
mkdir "$work/Téléchargements et plus"
cd "$work/Téléchargements et plus"
unzip -q "$work"/made/*.zip
mv polykern-*-windows-x86_64 unpacked
unset WINEPATH
export POLYKERN_CACHE_DIR=cache
polykern() { wine unpacked/bin/polykern.exe "$@"; }

polykern doctor | tee doctor.txt
grep -q 'opencl:0 .* computes correctly' doctor.txt
grep -q 'need a C++ compiler.*MinGW' doctor.txt
for device in opencl openmp; do polykern fractal --size 64 --verify -d $device -o $device.npy; done
cmp opencl.npy openmp.npy
for licence in gmp mpfr4 gcc-mingw-w64-base; do test -s unpacked/share/doc/polykern/licenses/$licence.txt; done

# A user's program, from the headers and the import library alone.
x86_64-w64-mingw32-g++-posix -std=c++20 -O1 -I unpacked/include unpacked/share/doc/polykern/examples/heat.cpp \
  -L unpacked/lib -lpolykern -o unpacked/bin/heat.exe
wine unpacked/bin/heat.exe
