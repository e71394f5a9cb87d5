#!/usr/bin/env bash
# The man page renders cleanly, and has each command with its example and every flag of its help. Usage: man_page.sh BUILD
source "$(dirname "$0")/user.sh"

render() { LC_ALL=C.UTF-8 MANWIDTH=$2 man --warnings=w --local-file "$1/polykern.1"; }
warnings=$(render "$1" 80 2>&1 >/dev/null)
[[ -z $warnings ]] || fail "$warnings"

page=$(render "$1" 500)
commands=$("$1/polykern" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
[[ $commands == *doctor* ]] || fail "the help lists no commands"
common=$(sed -n '/^OPTIONS/,/^COMMANDS/p' <<<"$page")
for command in $commands; do
  help=$("$1/polykern" "$command" --help)
  section=$(sed -n "/^   $command\$/,/^ \{0,3\}[a-zA-Z]/p" <<<"$page")
  example=$(grep -F "  polykern $command" <<<"$help")
  [[ $section == *"$example"* ]] || fail "the page lacks the example$example"
  for flag in $(grep -oP '^  (-.,)?\K--?[a-zA-Z-]+' <<<"$help"); do
    grep -qE -- "^ +(-., ?)?$flag( |\$)" <<<"$section$common" || fail "the page lacks $command $flag"
  done
done
