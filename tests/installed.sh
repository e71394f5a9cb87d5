#!/usr/bin/env bash
# Installs a build into a fresh folder, and builds and runs the manual's programs against that alone.
# Usage: installed.sh SOURCE BUILD
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export POLYKERN_CACHE_DIR=$2/test-cache
cmake --install "$2" --prefix "$folder/prefix" >/dev/null

cd "$folder"
printf 'cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\nfind_package(polykern REQUIRED)\n' >CMakeLists.txt
for page in README.md docs/library.md; do
  name=$(basename "$page" .md)
  sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$1/$page" >"$name.cpp"
  printf 'add_executable(%s %s.cpp)\ntarget_link_libraries(%s polykern::polykern)\n' "$name" "$name" "$name" >>CMakeLists.txt
done
cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$folder/prefix" >/dev/null
cmake --build build
build/README
build/library
prefix/bin/polykern fractal --size 64 --verify -o picture.png

if nm -DC --defined-only prefix/lib*/libpolykern.so | grep -E ' polykern::(core|dispatch|opencl|cuda|os|io|bench)::'; then
  echo "the library exports its internals" >&2
  exit 1
fi
