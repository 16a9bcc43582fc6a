pmukit-doctor(1)

# NAME

pmukit-doctor - say what can be counted here, and how to count the rest

# SYNOPSIS

*pmukit doctor* [*--format* table|csv|json] [*--catalog* _FILE_] [*--definitions* _DIR_]

# DESCRIPTION

Tries each kind of counting. For what fails it gives the cause and the smallest
fix: the paranoid level, capabilities, a seccomp filter, a virtual machine
without a PMU, a driver that is not loaded, the NMI watchdog, counters that
others hold, the limit on open files, or a missing or stale catalog. It changes
nothing.

# EXIT STATUS

1 if nothing at all can be counted; otherwise 0.

# SEE ALSO

*pmukit*(1), *pmukit-verify*(1)
