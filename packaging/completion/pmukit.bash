# bash completion for pmukit. Commands and options come from its --help, and names from
# `pmukit list`, so they are those of the program and the machine at hand.
# shellcheck shell=bash

# Offers the words on standard input that begin like $cur, in any letter case. Each completes the
# last item of a list such as {cycles,instr.
_pmukit_offer() {
    local head=${cur%"${cur##*[,\{]}"} word
    local typed=${cur#"$head"}
    while read -r word; do
        [[ $word && ${word,,} == "${typed,,}"* ]] && COMPREPLY+=("$head$word")
    done < <(tr ' ' '\n')
    __ltrim_colon_completions "$cur"
}

# _pmukit_names KIND...: names from `pmukit list`, for the machine and definitions on the line.
_pmukit_names() {
    local context=() i
    for ((i = 1; i < cword; i++)); do
        case ${words[i]} in
        --machine | --catalog | --definitions)
            context+=("${words[i]}" "${words[i + 1]/#\~/$HOME}")
            ;;
        --machine=* | --catalog=* | --definitions=*) context+=("${words[i]}") ;;
        esac
    done
    _pmukit_offer < <("$program" list --raw-dump "${context[@]}" "$@" 2>/dev/null)
}

_pmukit_events() {
    if [[ ${cur##*[,\{]} == *:* ]]; then
        _pmukit_names tracepoint
    else
        _pmukit_names hw sw cache pmu
    fi
}

# Prints what the option takes, such as FILE; nothing if it takes no word.
_pmukit_argument_of() {
    local line
    while IFS= read -r line; do
        [[ $line =~ ^\ {2,6}((-.),\ )?(--[a-zA-Z0-9-]+)\ ([^ ]+) ]] &&
            [[ $1 == "${BASH_REMATCH[2]}" || $1 == "${BASH_REMATCH[3]}" ]] &&
            echo "${BASH_REMATCH[4]}" && return
    done <<<"$help"
}

_pmukit_argument() {
    case $1 in
    EVENTS) _pmukit_events ;;
    METRICS) _pmukit_names metrics metricgroups ;;
    FILE) _filedir ;;
    DIR) _filedir -d ;;
    IDS) _pids ;;
    FORMAT) _pmukit_offer < <(grep -e '--format' <<<"$help" | grep -ow 'table\|csv\|json') ;;
    *\|*) _pmukit_offer <<<"${1//|/ }" ;;
    esac
}

# If the cursor is in the measured command, completes that as its own.
_pmukit_workload() {
    local i start=0 skipped=0
    [[ ${help%%$'\n'*} == *COMMAND* ]] || return 1
    for ((i = $1; i < cword && !start; i++)); do
        case ${words[i]} in
        --) start=$((i + 1)) ;;
        -*) [[ $(_pmukit_argument_of "${words[i]}") ]] && ((++i)) ;;
        *) [[ ${words[1]} == compare ]] || start=$i ;;
        esac
    done
    ((start)) || return 1
    # COMP_WORDS is also split at '=' and ':'.
    local before=${words[*]:0:start}
    for ((i = 0; skipped < ${#before} - start + 1; i++)); do
        ((skipped += ${#COMP_WORDS[i]}))
    done
    _command_offset "$i"
    return 0
}

_pmukit() {
    local cur prev words cword split help first=2 argument
    _init_completion -s -n : || return
    local program=${words[0]/#\~/$HOME}
    [[ ${words[1]} == catalog ]] && first=3
    if ((cword < first)); then
        help=$("$program" "${words[@]:1:cword-1}" --help 2>/dev/null)
        _pmukit_offer < <(sed -n 's/^  \([a-z]\+\).*/\1/p' <<<"$help" | uniq)
        return
    fi
    help=$("$program" "${words[@]:1:first-1}" --help 2>/dev/null) || return
    _pmukit_workload "$first" && return
    argument=$(_pmukit_argument_of "$prev")
    if [[ $argument ]] || $split; then
        _pmukit_argument "$argument"
    elif [[ $cur == -* ]]; then
        _pmukit_offer < <(sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-zA-Z0-9-]*\).*/\2/p' <<<"$help")
    elif [[ ${words[1]} == explain ]]; then
        _pmukit_events
        _pmukit_names metrics metricgroups
    elif [[ ${words[1]} == list ]]; then
        _pmukit_offer <<<"hw sw cache pmu tracepoint metrics metricgroups"
    elif [[ ${help%%$'\n'*} == *COMMAND* && ${words[1]} != compare && $cur != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$cur")
    else
        _filedir
    fi
} && complete -F _pmukit pmukit
