# Fish completion for polykern. `polykern complete` has the words; see completion.hpp in its source.

function __polykern_words
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l last (commandline --current-token --cut-at-cursor)
    set -l lines ($words[1] complete $words[2..] "$last" 2>/dev/null)
    if test "$lines" = :files
        set -l start (string match --regex -- '^.*[=:]' "$last")
        set lines "$start"(__fish_complete_path (string replace --regex -- '^.*[=:]' '' "$last"))
    end
    string join -- \n $lines
end

complete --command polykern --no-files --keep-order --arguments '(__polykern_words)'
