pmukit-topdown(1)

# NAME

pmukit-topdown - show where the cycles go, and what to look at next

# SYNOPSIS

*pmukit topdown* [_OPTION_]... [[*--*] _COMMAND_ [_ARGUMENT_]...]

# DESCRIPTION

Divides the core's time among its causes, as a tree with bars, on standard
error. It names the bottleneck in a sentence, and gives the next command to run
and the *perf record* line that finds the code. It names no bottleneck from
values that are impossible, missing or too uncertain.

There are trees for Intel's cores, AMD's from Zen 4 on, and Arm Neoverse. Arm
cores that count no issue slots get the split of their stalled cycles.

# OPTIONS

*-l*, *--level* _N_
	Go down to this level. The default is 2, or with *--node* one below the
	node.

*--node* _NAME_
	Measure only this node and what is below it. The prefix *tma\_* may be left
	off.

*--drill*
	Run the command once for each level, measuring only the children of the
	bottleneck so far. Without a command, *--timeout* says how long each level
	takes. It excludes *-I*, *--record*, *-e*, *-M* and *--define*.

*--no-hide*
	Also show the nodes that are under their thresholds.

*--format* table|csv|json
	CSV and JSON have a row for every node.

The options that choose a target, intervals, repeats, passes, aggregation and
where the output goes are those of *pmukit-stat*(1).

# EXIT STATUS

The command's own; 129 for a bad option, or a CPU with no tree; 255 if the
command cannot be run.

# EXAMPLES

```
pmukit topdown --drill -- ./program
pmukit topdown -a --per-socket -I 1000
pmukit topdown --node memory_bound -p 1234 --timeout 5000
```

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1), *pmukit-explain*(1), *perf-record*(1)
