pmukit-verify(1)

# NAME

pmukit-verify - check this machine's counters against work with known answers

# SYNOPSIS

*pmukit verify* [*--all*] [*--format* table|csv|json] [*--catalog* _FILE_] [*--definitions* _DIR_]

# DESCRIPTION

Runs short loops whose page faults, instructions, branches, floating-point
operations and bytes read from each NUMA node are known, and compares counters
and portable metrics with them. Each line states its tolerance. Use a quiet
machine.

*--all* also opens every event, metric and metric group of this machine once,
and lists those that fail.

The output has no host name, user name or serial number. With that of *pmukit
snapshot*, it makes a complete bug report.

# EXIT STATUS

1 if an answer was wrong, or none could be checked; otherwise 0.

# SEE ALSO

*pmukit*(1), *pmukit-doctor*(1), *pmukit-snapshot*(1)
