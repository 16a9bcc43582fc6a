PMUKIT-TRAFFIC(1)

# NAME

pmukit-traffic - show who moves how many bytes to which memory, over which link

# SYNOPSIS

*pmukit traffic* [_OPTION_]... [[*--*] _COMMAND_ [_ARGUMENT_]...]

# DESCRIPTION

Recognises the system and prints a map of sources and destinations for each socket: read and write
bandwidth, latency where it can be had, and the share of the peak where that is known. It counts
until _COMMAND_ ends, or until it is interrupted. The counters see whole sockets, and not only
_COMMAND_.

It knows NVIDIA Grace, Marvell Odyssey and ThunderX2, Intel Xeon from Broadwell to Granite Rapids,
and AMD Zen 4 and later.

Cells that share a counter are shown once, as _combined_. Cells that do not apply are marked _n/a_.
Totals count nothing twice. What cannot be counted is _unavailable_, with the fix.

# OPTIONS

*--from* _PLACES_, *--to* _PLACES_
	Only traffic from or to these, separated by commas: _cpu_, _gpu_, _pcie_, _remote_, _memory_,
	_gpu-memory_, or any place that *--explain* lists.

*--per-port*
	A row for each PCIe root port, link port and remote socket.

*--root-port* _LIST_, *--port* _LIST_, *--rem-socket* _LIST_
	Count only these PCIe root ports, NVLink-C2C ports or remote sockets. _LIST_ is such as 0,2-3,
	or a mask such as 0xd.

*--select* _FIELD_=_LIST_
	The same for any chip's filter.

*--latency*
	Measure every latency, even if the counters must then take turns.

*--peak* [_NAME_=]_RATE_
	One socket's peak each way, such as 512GB/s. _NAME_ is _memory_ (the default), _pcie_, _c2c_
	or _link_.

*--system* _NAME_
	Take the machine for this system, such as _grace-superchip_.

*--per-node*
	A map for each NUMA node, as far as the counters allow.

*--explain*
	Count nothing. Say which PMU, events and filter serve each cell, what cannot be told apart, and
	how *perf stat* would count the same.

*--machine* _FILE_
	With *--explain*, use a machine that *pmukit snapshot* described.

*--format* _table_|_csv_|_json_
	The last two give a row for each direction of each cell, with _source_, _destination_,
	_direction_ and _bytes_.

The options of *pmukit-stat*(1) that say what else, where and when to count work here too, such as
*-e*, *-M*, *-C*, *-I*, *-r*, *-o* and *--record*. The results go to standard output.

# EXIT STATUS

That of _COMMAND_; 1 if the system is not known; 129 for a bad option.

# EXAMPLES

```
pmukit traffic -I 1000
pmukit traffic --from gpu --to memory --peak 512GB/s -- ./solver
pmukit traffic --from pcie --root-port 0,1 --format json -- ./loader
```

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1)
