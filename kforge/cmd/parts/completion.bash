# shellcheck shell=bash disable=SC2154 # the tables stand before this part
_kforge() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=
    local earlier flag choices
    # Bash makes three words of --flag=value.
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $earlier =~ ^[a-z]+$ && -v _kforge_flags[$earlier] ]]; then
            command=$earlier
        fi
    done

    COMPREPLY=()
    for flag in ${_kforge_flags[-]} ${_kforge_flags[${command:-build}]}; do
        # With no reply, bash offers files.
        [[ $flag != "$before"=* ]] || return 0
        choices+=" ${flag%%=*}"
    done
    if [[ $word != -* ]]; then
        choices=
        [[ -n $command ]] || choices=$(printf '%s\n' "${!_kforge_flags[@]}" | grep -v -)
        [[ $before != cache ]] || choices=$_kforge_actions
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _kforge kforge
