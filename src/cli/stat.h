/* The options of `stat` that choose what to count, which `plan` takes too. */
#pragma once

#include "cli/traffic.h"

struct pmk_stat_view {
    struct pmk_traffic_view io; /* of which only the view is used without --iostat */
    int detail;
    long level;
    const char *bpf_map;
    bool nothing, topdown, metrics_with_events, asked_for_bpf, list_ports;
};

struct pmk_stat_view pmk_stat_view(void);
