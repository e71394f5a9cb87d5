#!/usr/bin/env bash
# Asks the completion scripts what their shells would. Usage: completion.sh BUILD
source "$(dirname "$0")/user.sh"
scripts=$(realpath "$(dirname "$0")/../../tools/completions")
source "$scripts/polykern.bash"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
touch points.npy
export PATH=$1:$PATH POLYKERN_CACHE_DIR=$folder/cache

compopt() { options+=" [$2]"; }

# Usage: expect COMPLETIONS LINE. Options that are set for bash follow in brackets: "[default]" offers files.
expect() {
  local options='' COMP_LINE="polykern $2"
  local COMP_POINT=${#COMP_LINE}
  _polykern polykern "${COMP_LINE##*[ =:]}"
  [[ ${COMPREPLY[*]}$options == "$1" ]] || fail "after \"$2\" came \"${COMPREPLY[*]}$options\", not \"$1\""
}

expect "devices doctor dot diff" "d"
expect "" "work"
expect "" "compl"
expect "matmul" "-d openmp mat"
expect "--transpose-a --transpose-b --trace" "matmul --tra"
expect "tf32x3 tf32" "matmul a.npy --math tf"
expect "tf32x3 tf32" "matmul a.npy --math=tf"
expect "random reversed" "bench --order r"
expect "random falling equal" "bench knn --order "
expect "random,sorted" "bench sort --order random,s"
expect "u8 u16 u32 u64" "sort --precision u"
expect "julia-rabbit julia-rational julia-reciprocal" "fractal julia-r"
expect "build" "bu"
expect "build" "help bu"
expect "sm_90 sm_90a" "build k.cl --for sm_9"
expect "--emit" "build --em"
expect "grey" "fractal --palette g"
expect "sum min max" "reduce "
expect "solid saxpy sort sht" "bench life s"
touch scale.cl
expect "solid saxpy sort sht scale.cl" "tune s"
expect "crossover" "study cro"
expect "list" "cache l"
expect "sort,vector" "doctor --routines sort,v"
expect "plain" "matmul --variant pl"
expect "TILE_M= [nospace]" "matmul --variant gpu --set TILE_M"
expect "128" "matmul --variant gpu --set TILE_M=12"
expect "random: [nospace]" "run k.cl --arg r"
expect "" "fractal --size "
for line in "reduce sum " "fractal -o " "fractal --palette my" "run k.cl --arg in:" "tune my" "exec -- py"; do
  expect " [default]" "$line"
done

# The machine's devices are offered, and a driver that crashes or hangs costs only those.
mkdir vendors
cp /etc/OpenCL/vendors/pocl.icd vendors
export OCL_ICD_VENDORS=$folder/vendors/
offered() { timeout 60 polykern complete fractal -d "$1" | xargs; }
# Listing devices has a deadline, which a first try on a busy machine may miss.
offers_pocl() { for _ in {1..20}; do [[ $(offered "$1") != "$2" ]] || return 0; done && fail "-d $1 gave $(offered "$1")"; }
offers_pocl op "opencl openmp opencl:0"
offers_pocl serial+opencl: serial+opencl:0
echo "$1/fakes/polykern-fake-opencl.so" >vendors/fake.icd
[[ $(POLYKERN_FAULT=hang-in-listing POLYKERN_PROBE_SECONDS=600 offered op) == "opencl openmp" ]] ||
  fail "a hung driver held the completion up"
POLYKERN_FAULT=crash-in-listing offers_pocl op "opencl openmp opencl:0"

in_fish() { fish --no-config -c "source $scripts/polykern.fish; complete --do-complete 'polykern $1'" | cut -f1 | xargs; }
[[ $(in_fish "matmul --math tf") == "tf32x3 tf32" && $(in_fish "run k.cl --arg in:po") == in:points.npy ]] ||
  fail "fish does not complete"

# Zsh completes only in a terminal. Usage: in_zsh TYPED COMPLETED
cp "$scripts/polykern.zsh" _polykern
in_zsh() {
  timeout 60 zsh -f -s "$1" <<'END'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; bindkey -e; zle-line-init() print "re""ady"; zle -N zle-line-init'
zpty -r shell output '*ready*'
zpty -w shell "polykern $1"$'\t\C-a''print -r -- >typed '
zpty -r shell output '*ready*'
END
  [[ $(<typed) == "polykern $2" ]] || fail "zsh made \"$(<typed)\" of \"$1\""
}
in_zsh "matmul --transpose-a --ma" "matmul --transpose-a --math"
in_zsh "fractal --palette=gr" "fractal --palette=grey"
in_zsh "run k.cl --arg ra" "run k.cl --arg random:"
in_zsh "run k.cl --arg in:po" "run k.cl --arg in:points.npy"
