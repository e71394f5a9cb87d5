# Bash completion for polykern. `polykern complete` has the words; see completion.hpp in its source.

_polykern() {
  local line=${COMP_LINE:0:COMP_POINT} words word
  # COMP_WORDS is broken at = and : too, and bash replaces only the last part, $2.
  # shellcheck disable=SC2162
  read -a words <<<"$line"
  [[ $line != *[^\\]' ' ]] || words+=('')
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == :files ]]; then
      compopt -o default
    else
      [[ $word != *[=:] ]] || compopt -o nospace
      COMPREPLY+=("${word#"${words[-1]%"$2"}"}")
    fi
  done < <("${1/#\~/$HOME}" complete "${words[@]:1}" 2>/dev/null)
}

complete -F _polykern polykern
