PMUKIT-COMPARE(1)

# NAME

pmukit-compare - say whether two commands or recordings really differ, and by how much

# SYNOPSIS

*pmukit compare* [_OPTION_]... *--* _COMMAND_ [_ARGUMENT_]... *--* _COMMAND_ [_ARGUMENT_]...

*pmukit compare* [_OPTION_]... *--* '_LINE_' '_LINE_'...

*pmukit compare* [_OPTION_]... _RECORDING_ _RECORDING_...

*pmukit compare* [_OPTION_]... _RECORDING_... *vs* _RECORDING_...

# DESCRIPTION

Gives each event's and metric's change from the first command or recording to each of the others, with
a confidence interval and a verdict: _higher_, _lower_, _no clear difference_, _too few runs to tell_ or
_not comparable_. The intervals are wide enough that identical inputs show any difference at all in
less than one comparison in twenty.

Commands are warmed up and then run by turns, with _/dev/null_ as their standard input and output. A
_LINE_ is run by _/bin/sh_. Of recordings, each run of *-r* is one run, and so is each file in a set.

# OPTIONS

*-r*, *--repeat* _N_
	Run each command _N_ times. The default is 20.

*--warmup* _N_
	First run each _N_ times without counting it. The default is 1.

*--show-output*
	Let the commands write to standard output.

*--steady*
	Take stretches of recorded intervals for runs, and compare rates.

*--fail-above* _NAME_=_PERCENT_, *--fail-below* _NAME_=_PERCENT_
	Exit with 2 if this event or metric has clearly risen, or fallen, by more than so much. The
	elapsed time is _duration_time_.

*--record* _FILE_
	Keep each command's runs, with its letter in the name.

The options of *pmukit-stat*(1) that say what and where to count work here too, such as *-e*, *-M*,
*--define*, *-a* and *--per-socket*, and so do *--format* and *-o*.

# EXIT STATUS

2 if a limit was passed; 1 if one could not be judged, if a command failed or on another error; 129 for
a bad option; otherwise 0.

# EXAMPLES

```
pmukit compare -e cycles,instructions -- ./old input -- ./new input
pmukit compare --fail-above instructions=1 before.pmukit after.pmukit
```

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1), *pmukit-report*(1)
