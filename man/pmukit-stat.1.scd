PMUKIT-STAT(1)

# NAME

pmukit-stat - count events and compute metrics

# SYNOPSIS

*pmukit stat* [_OPTION_]... [[*--*] _COMMAND_ [_ARGUMENT_]...]

# DESCRIPTION

Runs _COMMAND_ and counts the events of it and of all that it starts. With no command and no target,
counts the whole machine until it is interrupted. The options and the event syntax are those of
*perf-stat*(1), and a unique prefix of a long option will do. Results go to standard error.

Each value is exact, scaled (with the share of the time that it was counted), unavailable (with the
cause) or impossible. Uncore events count their whole unit, whatever the target.

# WHAT TO COUNT

*-e*, *--event* _EVENTS_
	Count these events. *pmukit list* shows them.

*-M*, *--metrics* _METRICS_
	Compute these metrics or groups of metrics.

*--define* '_NAME_ = _FORMULA_'
	Compute a metric of your own.

*--filter* _FILTER_
	Count the tracepoints of the last *-e* only where this holds.

*-d*, *--detailed*
	Also count caches; twice, TLBs; three times, prefetches.

*-n*, *--null*
	Count nothing, and only take the time.

*--topdown*, *--td-level* _N_
	Compute the top-down metrics down to level _N_, or 1. Implies *--metric-only*, unless
	*--no-metric-only* is given.

*--iostat*[=_PORTS_]
	Show the traffic of each PCIe root port, or of these. _list_ names them.

*--all-user*, *--all-kernel*
	Count only in user space, or only in the kernel.

*--pmu-filter* _PMU_, *--cputype* _TYPE_
	Use only this PMU, or this kind of core.

*--metric-no-group*, *--metric-no-merge*, *--metric-no-threshold*
	Do not keep a metric's events together, share groups between metrics, or count what only
	thresholds need.

*--definitions* _DIR_, *--catalog* _FILE_
	Add your own events and metrics; use this compiled catalog.

*--regions* on|only|off
	Whether to count the regions that the program marks; see *pmukit_region_begin*(3). _only_ gives
	them all the hardware counters.

# WHERE TO COUNT

*-a*, *--all-cpus*; *-C*, *--cpu* _CPUS_
	Everything on every CPU, or on these, such as 0-3,8.

*-p*, *--pid* _IDS_; *-t*, *--tid* _IDS_
	These running processes or threads. With no command, until they have all ended.

*-i*, *--no-inherit*
	Leave out the threads and processes that the target starts.

*-G*, *--cgroup* _NAMES_
	With *-a* or *-C*, count the events since the last *-G* in these cgroups: one for all, or one
	for each.

*--for-each-cgroup* _NAMES_
	Count everything once in each cgroup. A name may be a regular expression.

*--affinity*, *--no-affinity*
	Always, or never, move to a CPU to read its counters. By default, only where it has many.

# HOW TO ADD UP

*-A*, *--no-aggr*, *--no-merge*
	A row for each CPU and each unit of a PMU. *--no-merge* also works for tasks.

*--per-socket*, *--per-die*, *--per-node*, *--per-cache*[=_LEVEL_], *--per-cluster*, *--per-core*
	A row for each of these. They need *-a* or *-C*, unless every event is an uncore one.

*--per-thread*
	A row for each thread, also for those that start later. These are followed with *ptrace*(2),
	unless *-i* or *-a* is given.

*--percore-show-thread*
	With *-A*, show a _percore_ event's sum on each of its CPUs.

*--hybrid-merge*
	One row for all kinds of core.

*--no-scale*, *--scale*
	Show multiplexed counts as they were read, or estimate the whole (the default).

# WHEN TO COUNT

*-I*, *--interval-print* _MS_
	Show the counts of every _MS_ milliseconds.

*--interval-count* _N_; *--summary*
	End after _N_ intervals; show the total after them.

*-r*, *--repeat* _N_
	Show the mean and spread of _N_ runs. 0 shows each run, for ever.

*--passes*
	Run the command as often as it takes to multiplex nothing.

*-D*, *--delay* _MS_
	Begin to count after _MS_ milliseconds. -1 waits for *--control*.

*--timeout* _MS_
	End after counting for _MS_ milliseconds.

*--control* fifo:_PATH_[,_ACK-PATH_], *--control* fd:_NUMBER_[,_ACK-NUMBER_]
	Obey the orders _enable_, _disable_ and _ping_, and answer each with _ack_.

*--pre* _COMMAND_, *--post* _COMMAND_
	Run this shell command before, or after, each run and pass.

*-S*, *--sync*
	Flush the file systems before each run.

# OUTPUT

*--format* table|csv|json
	pmukit's own layouts.

*-x*, *--field-separator* _TEXT_; *-j*, *--json-output*
	perf's CSV and JSON layouts.

*-o*, *--output* _FILE_; *--append*; *--log-fd* _NUMBER_
	Write the results to _FILE_ (- is standard output); add to it; write them to a descriptor.

*--record* _FILE_
	Also keep the raw counts, for *pmukit-report*(1) and *pmukit-compare*(1).

*--metric-only*
	Show only metrics, side by side.

*--hide-zero-events*
	Leave out the events that counted nothing.

*--table*
	With *-r*, list the time of each run.

*--interval-clear*
	Clear the screen before each interval.

*--no-csv-summary*
	With *-x*, leave the word _summary_ out of the total's rows.

*-B*, *--big-num*, *--no-big-num*
	Group the digits in a table (the default), or do not.

*-v*, *--verbose*
	Also show the inputs of metrics; twice, the system calls and cross-CPU reads of each read.

*--quiet*
	Show no results.

# SIGNALS

INT, TERM, HUP and QUIT are passed to the command and its descendants, and the counts so far are
shown. A command that does not end is killed at the next signal or, except after Ctrl-C, after 5
seconds. Other signals are left to the command to act on. A process of *-p* never gets one.

# EXIT STATUS

The command's, or 128 plus the signal that ended it; of several runs, the first that is not 0. 0 if
*--timeout* or *--interval-count* ended the run. 1 if nothing could be counted or the output could
not be written, 129 for a bad option or event, and 255 if the command could not be run.

# EXAMPLES

```
pmukit stat -- gzip -k file
pmukit stat -M ipc,cache -r 10 -- ./program
pmukit stat -a --per-socket -I 1000 -M memory
pmukit stat -p 1234 --per-thread --timeout 5000
```

# SEE ALSO

*pmukit-list*(1), *pmukit-explain*(1), *pmukit-plan*(1), *pmukit-doctor*(1), *perf_event_open*(2)
