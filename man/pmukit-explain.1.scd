pmukit-explain(1)

# NAME

pmukit-explain - show what an event or a metric means on this machine

# SYNOPSIS

*pmukit explain* [_OPTION_]... _NAME_...

# DESCRIPTION

A _NAME_ is anything that *pmukit stat* takes after *-e* or *-M*, or a PMU.

For an event, shows its encoding on each PMU and the counters that it can use.
For a metric, shows its formula, the same with everything substituted, the
encoding of each input, its threshold and its place in the top-down tree. For
both, shows the source and its version, errata, unconfirmed facts and pmukit's
corrections. An old name is shown with its present one.

# OPTIONS

*-a*, *--all-cpus*
	Expand formulas as *stat -a* would, and not as for a command.

*--cputype* _KIND_
	On a hybrid machine, leave out the other kinds of core.

*--define* '_NAME_ = _FORMULA_'
	Explain a metric of your own.

*--format* *table*|*csv*|*json*
	*json* is one object a line. The keys are listed in docs/events.md.

*--machine* _FILE_
	Use a machine that *pmukit-snapshot*(1) described, or the built-in *etsoc1*.

*--catalog* _FILE_, *--definitions* _DIR_
	Use this compiled catalog; also use the definitions in this folder.

# EXIT STATUS

0, even for a name that is known but cannot be counted here; 129 for a bad
option or an unknown name, which gets suggestions; 1 for other failures.

# SEE ALSO

*pmukit*(1), *pmukit-list*(1), *pmukit-plan*(1)
