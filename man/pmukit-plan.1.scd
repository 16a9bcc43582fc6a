pmukit-plan(1)

# NAME

pmukit-plan - show the groups that stat would open

# SYNOPSIS

*pmukit plan* [_OPTION_]... [*--* _COMMAND_...]

# DESCRIPTION

Shows which events *pmukit stat* would open for the same options, in which groups and why, and for
what share of the time each event and metric would be counted. _COMMAND_ is not run, but having one
can change the plan.

On this machine it opens a few trial counters to learn how many are free.

# OPTIONS

*--machine* _FILE_
	Plan for a described machine, or for the built-in *etsoc1*. Nothing is opened.

*--passes*
	Plan the fewest runs in which nothing is multiplexed.

*--format* table|csv|json
	*csv* and *json* give a line for each group, with _pmu_, _events_, _rotation_, _pass_ and
	_coverage_. Groups with the same _rotation_ can be on the counters together.

*--header* _FILE_
	With *--machine etsoc1*, also write each launch's selection of events as a C header.

The other options are those of *pmukit-stat*(1).

# EXIT STATUS

0 on success, and 129 for a bad option or event, or a group in braces that cannot fit.

# EXAMPLES

	pmukit plan -a -M TopdownL1,TopdownL2++
pmukit plan --machine etsoc1 -M minion_ipc,fma_utilisation --header launches.h

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1), *pmukit-topdown*(1), and _planner.md_ in pmukit's documentation.
