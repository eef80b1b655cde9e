
# Git's own completion calls this for `git exec-lead`, and has set the variables that it reads.
# shellcheck disable=SC2154
_git_exec_lead() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-exec-lead "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    _git__exec__lead git-exec-lead "$cur" "$prev"
    # Git leaves the space after a word to its helpers. With no word, the shell offers files.
    [[ $cur == -* ]] || ((COMP_CWORD < 2)) || [[ ${COMPREPLY[0]-} != -* ]] || COMPREPLY=()
    compopt +o nospace 2>/dev/null || true
}
