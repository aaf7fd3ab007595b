local context state state_descr line
local -A opt_args
_arguments -s $flags '*: :->operand' && return
[[ $state == operand ]] || return 1
if [[ -z $subcommand ]]; then
    _describe command subcommands
elif [[ $words[CURRENT-1] == cache ]]; then
    compadd -a actions
else
    _files
fi
