#compdef pmukit
# Commands and options come from pmukit's --help, and names from `pmukit list`, so they are those
# of the program and the machine at hand.

# _pmukit_names KIND...: completes the last item of a list such as {cycles,instr.
_pmukit_names() {
    local -a context names kinds=($@)
    local option expl
    for option in --machine --catalog --definitions; do
        (( ${+opt_args[$option]} )) && context+=($option ${(Q)opt_args[$option]/#\~/$HOME})
    done
    compset -P '*[,{]'
    [[ $PREFIX == *:* && $kinds[1] == hw ]] && kinds=(tracepoint)
    names=(${=$(_call_program names $program list --raw-dump ${(q)context} $kinds 2>/dev/null)})
    _wanted names expl name compadd -M 'm:{a-zA-Z}={A-Za-z}' -q -S , -a names
}

_pmukit_commands() {
    local line
    local -a commands
    for line in ${(f)"$(_call_program commands $program $@ --help 2>/dev/null)"}; do
        [[ $line =~ '^  ([a-z]+)( [a-z]+)? +(.*)' ]] || continue
        if [[ $match[2] ]]; then
            commands+=("$match[1]:Build, check, compare and update event definitions")
        else
            commands+=("$match[1]:$match[3]")
        fi
    done
    commands=(${(u)commands})
    _describe command commands
}

# Adds to `specs` what _arguments needs to know of the option on this line of help.
_pmukit_option() {
    [[ $1 =~ '^ {2,6}((-.), )?(--[a-zA-Z0-9-]+)(\[=[^ ]*| [^ ]+( [^ ]+)*)? *(.*)' ]] || return
    local short=$match[2] long=$match[3] argument=${match[4]# } action=' '
    local about="[${match[6]//(#m)[\[\]:\\]/\\$MATCH}]"
    case $argument in
    '') specs+=(${short:+"*$short$about"} "*$long$about"); return ;;
    \[*) specs+=("$long=-$about::value: "); return ;;
    EVENTS) action='{_pmukit_names hw sw cache pmu}' ;;
    METRICS) action='{_pmukit_names metrics metricgroups}' ;;
    FILE) action=_files ;;
    DIR) action=_directories ;;
    IDS) action=_pids ;;
    FORMAT)
        local -a formats=(${(M)${=${1//[^a-z]/ }}:#(table|csv|json)})
        action="($formats)"
        ;;
    *\|*) action="(${argument//|/ })" ;;
    esac
    argument=${argument//:/ }
    specs+=(${short:+"*$short+$about:$argument:$action"} "*$long=$about:$argument:$action")
}

local program=${(q)words[1]/#\~/$HOME} line
local -a name specs help
local -A opt_args
local -i depth=1
[[ $words[2] == catalog ]] && depth=2
if (( CURRENT <= depth + 1 )); then
    _pmukit_commands ${words[2,CURRENT-1]}
    return
fi
name=(${words[2,depth+1]})
help=(${(f)"$(_call_program options $program ${(q)name} --help 2>/dev/null)"})
for line in $help; do
    _pmukit_option $line
done
case $name[1]:$help[1] in
explain:*) specs+=('*:name:{_pmukit_names hw sw cache pmu metrics metricgroups}') ;;
list:*) specs+=('*:kind:(hw sw cache pmu tracepoint metrics metricgroups)') ;;
compare:*) specs+=('*:recording:_files') ;;
*COMMAND*) specs+=('(-)*:::command:_normal') ;;
*) specs+=('*:file:_files') ;;
esac
shift depth words
(( CURRENT -= depth ))
_arguments -s -S $specs
