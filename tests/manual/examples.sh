#!/usr/bin/env bash
# Runs the ```sh blocks of one page of the manual, as written and in order, in an empty folder.
# A block whose first line is a comment with only a file's name is saved as that file.
# A ```text block has lines that the commands before it must print, where a last "..." is anything. If one is polykern's
# error they must fail. Output that varies, such as times, is shown as ```console and is not checked.
# Usage: examples.sh BUILD PAGE [DEVICE]
set -euo pipefail
kinds=() bodies=() inside=false
while IFS= read -r line; do
  if [[ $line != '```'* ]]; then
    if $inside; then bodies[-1]+=$line$'\n'; fi
  elif $inside; then
    inside=false
  else
    kinds+=("${line#'```'}") bodies+=('') inside=true
  fi
done <"$2"
[[ " ${kinds[*]} " == *' sh '* ]] || { echo "$2 has no example" >&2 && exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH=$1:$PATH POLYKERN_DEVICE=${3-} POLYKERN_CACHE_DIR=$1/test-cache XDG_CONFIG_HOME=$scratch

# Usage: run_and_check COMMANDS EXPECTED_LINES
run_and_check() {
  local failed=false must_fail=false printed
  [[ $2 != *'polykern: error:'* ]] || must_fail=true
  eval "$1" &>printed.log || failed=true
  cat printed.log
  printed=$'\n'$(<printed.log)$'\n'
  [[ $failed == "$must_fail" ]] || { echo "failed is $failed, but the page says $must_fail" >&2 && exit 1; }
  while IFS= read -r line; do
    [[ $printed == *$'\n'"${line%...}"* && ($line == *... || $printed == *$'\n'"$line"$'\n'*) ]] ||
      { echo "it did not print: $line" >&2 && exit 1; }
  done <<<"${2%$'\n'}"
}

for block in "${!kinds[@]}"; do
  if [[ ${bodies[block]} =~ ^(//|#)\ ([a-z_]+\.[a-z]+)$'\n' ]]; then
    printf '%s' "${bodies[block]}" >"${BASH_REMATCH[2]}"
  elif [[ ${kinds[block]} == sh ]]; then
    printf '$ %s' "${bodies[block]}"
    if [[ ${kinds[block + 1]-} == text ]]; then
      run_and_check "${bodies[block]}" "${bodies[block + 1]}"
    else
      eval "${bodies[block]}"
    fi
  fi
done
