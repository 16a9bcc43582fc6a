pmukit-catalog-convert(1)

# NAME

pmukit-catalog-convert - convert Intel's or Arm's event files to the kernel's layout

# SYNOPSIS

*pmukit catalog convert* [_OPTION_]... _SOURCE_ _OUT_

# DESCRIPTION

_SOURCE_ is a checkout of Intel's perfmon repository or a model's folder in it,
or a checkout, a folder or a file of Arm's telemetry data. _OUT_ becomes a tree
like Linux's tools/perf/pmu-events/arch, with events, metrics, groups and a map
file, and a source.json with the versions. The same source gives the same bytes.

_OUT_ must be new or empty, or have been written by this command. Then the
models converted now are replaced, and the others stay.

To use the definitions, no conversion is needed: *pmukit catalog build* takes
the same sources.

# OPTIONS

*-m*, *--model* _NAME_,...
	Convert only these models, such as *broadwellx*, *BDX* or *neoverse-v2*.

*-k*, *--keep-going*
	Write the tree even if an entry or a file has to be left out.

# EXIT STATUS

0 if everything that is there was converted; 129 for a bad option; otherwise 1.

# SEE ALSO

*pmukit*(1), *pmukit-catalog*(1)
