# shellcheck shell=bash
complete -F _gitexeclead -o bashdefault -o default git-exec-lead

# Git's own completion calls this for `git exec-lead`, and has set the variables that it reads.
# shellcheck disable=SC2154
_git_exec_lead() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-exec-lead "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    _gitexeclead git-exec-lead "$cur" "$prev"
    # Where an argument goes, the shell's file names help more than a list of flags.
    [[ $cur == -* ]] || ((COMP_CWORD < 2)) || [[ ${COMPREPLY[0]-} != -* ]] || COMPREPLY=()
    # Git leaves the space after a word to its helpers.
    compopt +o nospace 2>/dev/null || true
}
