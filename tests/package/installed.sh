#!/usr/bin/env bash
# Installs a build, moves it, and builds and runs the manual's examples against that alone. Usage: installed.sh BUILD
source "$(dirname "$0")/user.sh"
source=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export POLYKERN_CACHE_DIR=$1/test-cache
cd "$folder"
cmake --install "$1" --prefix first >/dev/null
mv first prefix
library=$(find "$PWD/prefix" -name libpolykern.so)

write_user_project "$source" user
build_user_project user -DCMAKE_PREFIX_PATH="$PWD/prefix"
run_user_programs user
run_main_job prefix/bin/polykern
PATH=$PWD/prefix/bin:$PATH man --where polykern | grep -F "$PWD/prefix" || fail "man does not find the page"

# A routine from outside the tree, in a prefix without the command.
mv prefix/bin/polykern command
cp -r prefix/share/doc/polykern/examples/routine routine
build_user_project routine -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'
XDG_CONFIG_HOME=$PWD/config routine/build/blur --device opencl --size 500 --memory-limit 1M --seconds 2 | tee blur.txt
for expected in '^tiled is right' '^on a team: .* + openmp' '^streamed: plain, \([2-9]\|[1-9][0-9]\+\) piece' \
  ' yes, all elements' '^after tuning'; do
  grep -q "$expected" blur.txt || fail "the routine example did not print $expected"
done
c++ -std=c++20 -x c++ - -x none -Iprefix/include "$library" -o doctor <<<'#include <polykern/doctor.hpp>
int main() { return polykern::doctor({.devices = "opencl"}).devices.at(0).works ? 0 : 1; }'
LD_LIBRARY_PATH=${library%/*} ./doctor || fail "the library does not find its worker"

read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs polykern)
c++ -std=c++20 user/program_1.cpp "${flags[@]}" -o by-pkg-config
[[ $(LD_LIBRARY_PATH=${library%/*} ./by-pkg-config) == 54 ]] || fail "the program built by pkg-config is wrong"

sed -n '/^```c$/,/^```$/{/^```/!p}' "$source/docs/guides/c.md" >from_c.c
cc -std=c99 from_c.c -Iprefix/include -L"${library%/*}" -lpolykern-c -o from-c
[[ $(LD_LIBRARY_PATH=${library%/*} ./from-c) == 22 ]] || fail "the manual's C program is wrong"

if grep -rlIF -e "$source" -e "$1" prefix; then fail "those files name the source or build folder"; fi
if find prefix -name '*sharp*' | grep .; then fail "the GPL peer was installed"; fi
if grep -rhE '^#include' prefix/include | grep -vE '<(polykern/[a-z_]+\.hpp|[a-z_]+|std(def|int)\.h)>'; then
  fail "the public headers need more than the standard library"
fi
nm -DC --defined-only "$library" | cut -d' ' -f3- | sed -E 's/^(typeinfo( name)?|vtable) for //' >exports
grep -q '^polykern::Runtime::device' exports || fail "the library does not export its interface"
if grep -vE '^polykern::([A-Z]|[a-z_]+[[(])' exports; then fail "the library exports those internals"; fi
