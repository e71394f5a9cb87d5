#!/usr/bin/env bash
# The command cannot reach the library's private headers. Usage: layers.sh BUILD
source "$(dirname "$0")/user.sh"
source=$(realpath "$(dirname "$0")/../..")

read -ra includes < <(jq -r '.[] | select(.command | contains("polykern-command.dir")) | .command' \
  "$1/compile_commands.json" | head -1 | grep -oE -- ' -I[^ ]+' | xargs)
finds() { c++ -std=c++20 -E -x c++ "${includes[@]}" - <<<"#include <$1>" >/dev/null 2>&1; }
finds polykern/bench.hpp || fail "the command's include path was not found"
cd "$source"
for header in runtime/core/text.hpp host/io/formats.hpp; do
  [[ -f $header ]] || fail "$header has moved"
  if finds "$header" || finds "${header#*/}"; then fail "the command can include $header"; fi
done
