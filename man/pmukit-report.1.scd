PMUKIT-REPORT(1)

# NAME

pmukit-report - show a recording again, or merge those of several hosts or ranks

# SYNOPSIS

*pmukit report* [_OPTION_]... _FILE_...

# DESCRIPTION

Shows what a measuring command kept with *--record*, on any machine and with no catalog. With no
option it prints what the live run printed, as a table and to standard output.

Several files are merged into totals, with the mean, least, most and spread of each value, and the
host or rank that stands apart.

A file that was cut shows what it has. A damaged part is left out. A note says so in both cases.

_FILE_ may also be a buffer dumped from an ET-SoC-1, one for each launch.

# OPTIONS

*-e* _EVENTS_, *-M* _METRICS_, *--define* '_NAME_ = _FORMULA_'
	Show these in place of what the live run showed. A metric whose events were not recorded is
	unavailable.

*--as* _stat_|_topdown_|_traffic_
	Show it as that command would. Its own options, such as *--level* or *--from*, work too.

*-A*, *--per-socket*, *--per-core* and the like, *--per-machine*
	Add up another way than the live run did.

*-I* _MS_
	Join the intervals into ones of _MS_ milliseconds; 0 gives one total.

*--summary*
	Show the total after the intervals.

*--start* _TIME_, *--end* _TIME_
	Keep only the intervals between these: seconds, or such as 300ms, 10m or 1h.

*--no-metric-only*
	Show a row for each value, even if the live run did not.

*--html* _FILE_
	Write one page that works offline, with findings and charts.

*--definitions* _DIR_
	Lay these definitions over the recorded ones.

*--catalog* _FILE_
	Add the names of this catalog that the recording lacks.

*--per-shire*, *--per-neighbourhood*, *--clock* _MHZ_
	Split an ET-SoC-1 buffer, and give its Minions' clock.

The output options of *pmukit-stat*(1) work here too, such as *--format*, *-x*, *-j* and *-o*.

# EXIT STATUS

0, even for a file that is cut or partly damaged; 1 if a file holds nothing that can be shown; 129 for
a bad option, or one that the recording cannot serve.

# EXAMPLES

```
pmukit stat -a -I 1000 -M TopdownL1 --record run.pmukit -- ./job
pmukit report run.pmukit --per-socket -I 10000 --start 1m --end 5m
pmukit report run.pmukit -I 0 --as topdown --level 1

mpirun -n 4 pmukit stat --quiet --record %h-%r.pmukit -- ./solver
pmukit report *.pmukit
```

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1), *pmukit-compare*(1)
