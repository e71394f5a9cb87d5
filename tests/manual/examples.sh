#!/usr/bin/env bash
# Runs the ```sh blocks of one page of the manual, as written and in order, in an empty folder.
# Usage: examples.sh BUILD PAGE DEVICE
set -euo pipefail
examples=$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$2")
[[ $examples == *polykern* ]] || { echo "$2 has no example" >&2 && exit 1; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
PATH=$1:$PATH POLYKERN_DEVICE=$3 POLYKERN_CACHE_DIR=$1/test-cache XDG_CONFIG_HOME=$folder bash -exo pipefail -c "$examples"
