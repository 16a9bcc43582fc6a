pmukit(1)

# NAME

pmukit - count hardware events, and say how far to trust the numbers

# SYNOPSIS

*pmukit* _COMMAND_ [_OPTION_]...

# DESCRIPTION

pmukit counts events on every PMU in a machine: cores, caches, memory
controllers, socket links and PCIe. It needs no daemon and changes no system
setting. Every command has *--help*.

Each value is *exact*; *scaled*, an estimate from part of the time, with its
coverage and a margin; *impossible*, outside what the hardware can produce; or
*unavailable*, with the cause. A missing input never becomes zero.

# COMMANDS

*stat*
	Count events and metrics, with the options of *perf-stat*(1).

*topdown*
	Find where the cycles go, and what to look at next.

*traffic*
	Show who moves how many bytes where.

*list*, *explain*, *plan*
	What can be counted; what a name means; how it would be counted.

*top*, *serve*
	Watch live; export to Prometheus.

*report*, *compare*
	Show recordings again, or as a page; say whether two things differ.

*catalog* build, update, info, convert, check, diff
	Manage the vendors' definitions of events and metrics.

*doctor*, *verify*, *snapshot*
	Why something cannot be counted; check the counters against known work;
	describe this machine.

# ENVIRONMENT

*PMUKIT_CATALOG*
	The compiled catalog to use.

*XDG_CONFIG_HOME*, *XDG_DATA_HOME*
	Hold _pmukit/_, with your own definitions and your updated catalog.

*NO_COLOR*
	Turns colour off.

# EXIT STATUS

That of the workload, or 128 plus the signal that ended it. Otherwise 129 for a
bad option or event, 255 if the workload cannot be run, 1 for another failure,
and 0.

# SEE ALSO

*pmukit-stat*(1), *pmukit-topdown*(1), *pmukit-traffic*(1), *pmukit-list*(1),
*pmukit-explain*(1), *pmukit-plan*(1), *pmukit-top*(1), *pmukit-serve*(1),
*pmukit-report*(1), *pmukit-compare*(1), *pmukit-catalog*(1),
*pmukit-doctor*(1), *pmukit-verify*(1), *pmukit-snapshot*(1), *libpmukit*(3)
