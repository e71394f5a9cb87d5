#!/usr/bin/env bash
# CI's gate on skipped tests lets a listed reason pass, and no other.
set -euo pipefail
report=$(dirname "$0")/../../tools/scripts/report-skips
skips=$(mktemp)
trap 'rm "$skips"' EXIT
export POLYKERN_STRICT_SKIPS=1

printf 'built without MPI\tone\nbuilt without MPI\ttwo\n' >"$skips"
[[ $("$report" "$skips") == "2 tests were skipped"*"built without MPI"*one*two ]]

# With no programs on its PATH, this test finds no clinfo.
PATH='' POLYKERN_TEST_SKIPS=$skips "$1/polykern-tests" --test-case='*clinfo*'
if output=$("$report" "$skips" 2>&1); then
  echo "an unlisted skip passed" >&2
  exit 1
fi
[[ $output == "3 tests were skipped"*"clinfo is not installed"* ]]
