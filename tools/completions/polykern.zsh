#compdef polykern
# Zsh completion for polykern. `polykern complete` has the words; see completion.hpp in its source.

local -a lines
lines=(${(f)"$(${~words[1]} complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
if [[ $lines == :files ]]; then
  compset -P '*[=:]'
  _files
  return
fi

# A word that ends in = or : is only a start, and gets no space.
local -a whole starts
starts=(${(M)lines:#*[=:]})
whole=(${${${lines:|starts}//:/\\:}/$'\t'/:})
_describe polykern whole
compadd -S '' -a starts
(( compstate[nmatches] ))
