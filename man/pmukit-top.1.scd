pmukit-top(1)

# NAME

pmukit-top - watch the machine live, or play a recording

# SYNOPSIS

*pmukit top* [_OPTION_]... [_RECORDING_]

# DESCRIPTION

A view of the terminal's size, with pages for CPUs, top-down, traffic and
cgroups. Only the page on show is counted. Events are shown as so many a second;
*~* marks an estimate, *!* an impossible value and *n/a* an unavailable one.

It takes *-e*, *-M*, *--define*, *-C*, *-p*, *--for-each-cgroup*, *-I* (1000 by
default) and *--record* as *pmukit-stat*(1) does. With a recording, *-I* is the
pace at which its intervals are played.

# KEYS

*1* to *4*, *Tab*
	Turn to a page.

*Left*, *Right*, *r*, *o*
	Sort by another column; reverse the order; keep the machine's own.

*a*
	Add up by CPU, core, node, socket or the whole machine.

*Up*, *Down*, *Page Up*, *Page Down*, *Home*, *End*
	Scroll.

*p*, *Space*
	Pause.

*,* *.* *<* *>*
	In a recording, move by one interval or by 30.

*?*, *q*
	Help; quit.

# SEE ALSO

*pmukit*(1), *pmukit-topdown*(1), *pmukit-traffic*(1), *pmukit-report*(1)
