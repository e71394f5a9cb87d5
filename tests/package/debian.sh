#!/usr/bin/env bash
# Packs a build, and checks what the package holds and asks for. Usage: debian.sh BUILD
source "$(dirname "$0")/user.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export POLYKERN_CACHE_DIR=$1/test-cache
cd "$folder"
cpack --config "$1/CPackConfig.cmake" >log 2>&1 || fail "$(cat log)"

depends=$(dpkg-deb --field polykern_*.deb Depends)
for package in libopencl1 libstdc++6 libhwy; do
  [[ $depends == *"$package"* ]] || fail "$package is not among: $depends"
done
[[ ! $depends =~ mpi|blas|sharp|cuda ]] || fail "something optional is among: $depends"

dpkg-deb --extract polykern_*.deb root
for file in polykern.hpp polykern-config.cmake polykern.pc libpolykern.so copyright; do
  [[ -n $(find root -name "$file") ]] || fail "$file is not in the package"
done
run_main_job root/usr/bin/polykern

# The main package has the driver, and only polykern-icd registers it.
[[ ! -e root/etc ]] || fail "the main package registers the driver"
[[ $(root/usr/bin/polykern exec -d serial -- clinfo --list) == *'(serial)'* ]] || fail "exec does not find the driver"
dpkg-deb --extract polykern-icd_*.deb root
libraries=$(dirname "$(find "$PWD/root" -name libpolykern-icd.so)")
[[ $(OCL_ICD_VENDORS=root/etc/OpenCL/vendors/ LD_LIBRARY_PATH=$libraries clinfo --list) == *'(openmp)'* ]] ||
  fail "polykern-icd does not register the driver"
