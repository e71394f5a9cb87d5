# Bash completion for polykern. Every word comes from the command's own help, so it cannot fall behind.

# The choices in a line of help: "--math exact|tf32", "name NAME  One of a, b, c" or "--order X[,X...]  sort: a, b or c".
_polykern_choices() {
  local name value rest
  read -r name value rest <<<"$1"
  if [[ $name == *--device ]]; then
    echo auto all together cpu gpu cuda opencl openmp serial
  elif [[ $value == *'|'* ]]; then
    echo "${value//|/ }"
  elif [[ $rest =~ (One|Any)\ of\ ([-_a-z0-9]+(,\ [-_a-z0-9]+)*) ]]; then
    echo "${BASH_REMATCH[2]//,/}"
  elif [[ $value == 'X[,X...]' ]]; then
    grep -oE ': [a-z0-9]+(, [a-z0-9]+)* or [a-z0-9]+' <<<"$rest" | sed 's/[:,]\| or//g' | tr ' ' '\n' | sort -u
  fi
}

# Prints the help with each flag or positional on one line. A long flag has its text on the next.
_polykern_help() {
  "$@" --help 2>/dev/null | sed -e ':join' -e '$!N' -e 's/\n \{8,\}/ /' -e 'tjoin' -e 'P' -e 'D'
}

_polykern() {
  local program=$1 current=$2 previous=$3 commands command='' word help flag words
  commands=$(_polykern_help "$program" | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]] && command=$word
  done
  help=$(_polykern_help "$program" ${command:+"$command"})
  [[ $previous =~ ^--?[a-z][-a-z]*$ ]] && flag=$(grep -m1 -E -- "^  (-.,)?${previous}(,--[-a-z]+)? [^ ]" <<<"$help")

  if [[ -n ${flag-} ]]; then
    words=$(_polykern_choices "$flag")
  elif [[ $current == -* ]]; then
    words=$(sed -n 's/^  \(-.,\)\{0,1\}\(--[-a-z]*\).*/\2/p' <<<"$help")
  elif [[ -z $command ]]; then
    words=$commands
  else
    word=$(sed -n '/^Positionals:/{n;p}' <<<"$help")
    # Only the first positional has choices, and only a list of them goes on after one.
    [[ $previous == "$command" || $word == *'Any of'* ]] && words=$(_polykern_choices "$word")
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _polykern polykern
