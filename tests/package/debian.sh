#!/usr/bin/env bash
# Packs a build, and checks what the packages hold and ask for. Usage: debian.sh BUILD
source "$(dirname "$0")/user.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export POLYKERN_CACHE_DIR=$1/test-cache
cd "$folder"
cpack --config "$1/CPackConfig.cmake" >log 2>&1 || fail "$(cat log)"

library=$(dpkg-deb --field libpolykern[0-9]*.deb Package)
depends=$(dpkg-deb --field "$library"_*.deb Depends && dpkg-deb --field polykern_*.deb Depends)
for package in libopencl1 libstdc++6 libhwy; do
  [[ $depends == *"$package"* ]] || fail "$package is not among: $depends"
done
[[ ! $depends =~ mpi|blas|sharp|cuda|-dev ]] || fail "something optional is among: $depends"

# Usage: holds PACKAGE FILE...
holds() {
  local listing file
  listing=$(dpkg-deb --fsys-tarfile "$1"_*.deb | tar --list)$'\n'
  for file in "${@:2}"; do [[ $listing == *"/$file"$'\n'* ]] || fail "$file is not in $1"; done
}
holds polykern bin/polykern polykern.1.gz completions/polykern vendor-completions/_polykern polykern.fish
holds "$library" polykern-worker libpolykern-recorder.so libpolykern-icd.so licenses/libcli11-dev.txt \
  chart-font.ttf licenses/fonts-liberation2.txt
holds libpolykern-c1 libpolykern-c.so.1
holds libpolykern-dev polykern.hpp polykern.h polykern-config.cmake polykern.pc libpolykern.so libpolykern-c.so
holds polykern-doc README.md installing.md
for file in *.deb; do
  package=${file%%_*}
  holds "$package" "doc/$package/copyright"
  [[ $package == @($library|polykern-doc) || $(dpkg-deb --field "$file" Depends) == *"$library (= "* ]] ||
    fail "$package does not need the library of its own version"
done
twice=$(for file in *.deb; do dpkg-deb --fsys-tarfile "$file" | tar --list; done | grep -v '/$' | sort | uniq -d)
[[ -z $twice ]] || fail "several packages hold $twice"

dpkg-deb --extract polykern_*.deb root
dpkg-deb --extract "$library"_*.deb root
run_main_job root/usr/bin/polykern

# The library's package has the driver, and only polykern-icd registers it.
[[ ! -e root/etc ]] || fail "the library's package registers the driver"
[[ $(root/usr/bin/polykern exec -d serial -- clinfo --list) == *'(serial)'* ]] || fail "exec does not find the driver"
dpkg-deb --extract polykern-icd_*.deb root
libraries=$(dirname "$(find "$PWD/root" -name libpolykern-icd.so)")
[[ $(OCL_ICD_VENDORS=root/etc/OpenCL/vendors/ LD_LIBRARY_PATH=$libraries clinfo --list) == *'(openmp)'* ]] ||
  fail "polykern-icd does not register the driver"
