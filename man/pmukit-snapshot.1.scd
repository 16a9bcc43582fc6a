pmukit-snapshot(1)

# NAME

pmukit-snapshot - describe this machine, for --machine and for bug reports

# SYNOPSIS

*pmukit snapshot* [*-o* _FILE_]

# DESCRIPTION

Writes the machine's PMUs, CPU identity, topology and perf settings as text: on
each line a path under /sys or /proc, a tab, and that file's content. It holds
no host name, user name or serial number, and needs no privileges.

Given the file with *--machine*, *pmukit list*, *explain* and *plan* work on any
computer as they would on this one. Tracepoints are not described.

# OPTIONS

*-o*, *--output* _FILE_
	Write to _FILE_ in place of standard output.

# SEE ALSO

*pmukit*(1), *pmukit-list*(1), *pmukit-plan*(1)
