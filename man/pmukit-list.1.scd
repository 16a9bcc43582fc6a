pmukit-list(1)

# NAME

pmukit-list - list the events and metrics that this machine can count

# SYNOPSIS

*pmukit list* [_OPTION_]... [_KIND_|_WORD_|_SUBSYSTEM_:_GLOB_]...

# DESCRIPTION

Lists names for *pmukit stat -e* and *-M*, in the layout of *perf list*.

A _KIND_ is *hw*, *sw*, *cache*, *pmu*, *tracepoint*, *metrics* or
*metricgroups*. Any other _WORD_ is a glob that may match any part of a name, a
topic or a metric group, in any letter case. With a colon, it matches whole
tracepoint names. Several may be given.

# OPTIONS

*-d*, *--desc*, *--no-desc*
	Show descriptions, which is the default, or only the names.

*-v*, *--long-desc*
	Show the long descriptions, and each unit of a PMU family.

*--details*
	Show encodings, formulas, thresholds and errata, after pmukit's corrections,
	and mark what this machine cannot count.

*--deprecated*
	Also list deprecated names.

*--unit* _PMU_
	List only what this PMU, family or kind of core counts.

*--cputype* _KIND_
	On a hybrid machine, leave out the other kinds of core.

*-j*, *--json*
	Write one JSON array with the keys of *perf list*.

*--format* *table*|*csv*|*json*
	Write pmukit's own rows, with the keys of *pmukit-explain*(1).

*--raw-dump*
	Write the names on one line, for shell completion.

*-o*, *--output* _FILE_
	Write to _FILE_.

*--debug*
	Say how the CPU was identified.

*--machine* _FILE_
	Use a machine that *pmukit-snapshot*(1) described, or the built-in *etsoc1*.

*--catalog* _FILE_, *--definitions* _DIR_
	Use this compiled catalog; also use the definitions in this folder.

# EXIT STATUS

0, even if nothing matches; 129 for a bad option; 1 for other failures.

# SEE ALSO

*pmukit*(1), *pmukit-explain*(1), *pmukit-stat*(1)
