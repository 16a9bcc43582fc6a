pmukit-serve(1)

# NAME

pmukit-serve - export events and metrics to Prometheus

# SYNOPSIS

*pmukit serve* [*--listen* _ADDRESS_:_PORT_] [_OPTION_]...

# DESCRIPTION

Counts on every CPU, and serves the totals and the last interval's metrics at _/metrics_. A value
that is unavailable or impossible is left out, never given as zero. A request opens and reads no
counter. SIGTERM stops it with status 0.

With no *-e* or *-M* it exports the defaults of *stat*, memory bandwidth and power, for each socket.

# OPTIONS

*--listen* _ADDRESS_:_PORT_
	A numeric address, in brackets for IPv6. The default is 127.0.0.1:9838. A port alone means
	loopback, and port 0 any free one.

*-I* _MS_
	How often the page is made; the default is 1000. Set it to the scrape interval.

The options that choose events, metrics, targets and aggregation are those of *pmukit-stat*(1).

# SEE ALSO

*pmukit*(1), *pmukit-stat*(1), and _serve.md_ in pmukit's documentation for the series.
