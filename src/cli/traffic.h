/* What the commands that show traffic share. */
#pragma once

#include "cli/measure.h"
#include "traffic/traffic.h"

/* A view that shows the map. Put it first in a struct of your own to add state. */
struct pmk_traffic_view {
    struct pmk_view view;
    struct pmk_traffic_options options;
    struct pmk_traffic *traffic; /* once it has been asked for */
};

/* Makes a view count on every socket and show its options' map; call it from `prepare`. */
void pmk_traffic_view_prepare(struct pmk_traffic_view *self, struct pmk_measure *measure);
