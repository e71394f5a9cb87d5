#!/usr/bin/env bash
# Asks the completion script what bash would. Usage: completion.sh BUILD
source "$(dirname "$0")/user.sh"
source "$(dirname "$0")/../../tools/completion.bash"
set +e
program=$1/polykern

# Usage: expect COMPLETIONS WORD...
expect() {
  COMP_WORDS=("$program" "${@:2}")
  COMP_CWORD=$(($# - 1))
  _polykern "$program" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  [[ ${COMPREPLY[*]} == "$1" ]] || fail "after \"${*:2}\" came \"${COMPREPLY[*]}\", not \"$1\""
}

expect "devices doctor dot diff" d
expect "" work
expect "matmul" -d openmp mat
expect "--transpose-a --transpose-b --trace" matmul --tra
expect "tf32x3 tf32" matmul a.npy --math tf
expect "random reversed" bench --order r
expect "u8 u16 u32 u64" sort --precision u
expect "opencl openmp" fractal -d op
expect "julia-rabbit julia-rational julia-reciprocal" fractal julia-r
expect "build" bu
expect "sm_90 sm_90a" build k.cl --for sm_9
expect "--emit" build --em
expect "grey" fractal --palette g
expect "sum min max" reduce ""
expect "solid saxpy sort sht" bench life s
# Nothing, so that bash offers files.
expect "" reduce sum ""
expect "" fractal -o ""
