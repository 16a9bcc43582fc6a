/* From the query's events to the device's counters and constants. */
#include "accelerator/state.h"
#include "base/strings.h"

enum { CYCLES_CODE = 1 };

struct pmk_device_event pmk_device_event_of(const struct pmk_event *event)
{
    static const char *const pmus[] = {"minion", "neighbourhood", "shire_cache", "memory_shire"};
    if (!event->encodings.count)
        return (struct pmk_device_event){
            .code = event->clock == PMK_DURATION_TIME ? CYCLES_CODE : 0, .elapsed = true};
    const struct pmk_encoding *encoding = &event->encodings.items[0];
    struct pmk_device_event found = {};
    for (size_t i = 0; i < PMK_COUNT(pmus); i++)
        if (pmk_equal(encoding->pmu->name, pmus[i]))
            found = (struct pmk_device_event){(enum pmk_block)i, (unsigned)encoding->config[0]};
    found.elapsed = found.block == PMK_BLOCK_MINION ? found.code == CYCLES_CODE
                                                    : found.block >= PMK_BLOCK_CACHE && !found.code;
    return found;
}

int pmk_device_counter(const struct pmukit_etsoc1_header *header, struct pmk_device_event event)
{
    if (event.block >= PMK_BLOCK_CACHE) {
        bool has_it = (header->flags & PMUKIT_ETSOC1_HAS_TRAFFIC) &&
                      event.code < PMUKIT_ETSOC1_BLOCK_COUNTERS;
        return has_it ? (int)event.code : -1;
    }
    bool of_minion = event.block == PMK_BLOCK_MINION;
    int end = of_minion ? PMUKIT_ETSOC1_MINION_COUNTERS : PMUKIT_ETSOC1_COUNTERS;
    for (int i = of_minion ? 0 : PMUKIT_ETSOC1_MINION_COUNTERS; i < end; i++)
        if (event.code && header->events[i] == event.code)
            return i;
    return -1;
}

pmk_launch_set pmk_launches_with(const struct pmk_launches *launches, size_t event)
{
    struct pmk_device_event wanted = pmk_device_event_of(&launches->query->events.items[event]);
    pmk_launch_set set = 0;
    for (size_t i = 0; i < launches->buffers.count; i++)
        if (pmk_device_counter(launches->buffers.items[i].header, wanted) >= 0)
            set |= (pmk_launch_set)1 << i;
    return set;
}

const char *pmk_device_constant(struct pmk_arena *arena, const char *event)
{
    char *constant = pmk_format(arena, "PMUKIT_ETSOC1_%s", event);
    for (char *at = constant; *at; at++)
        *at = (char)(*at == '.' ? '_' : *at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
    return constant;
}

static const char *why_not_counted(struct pmk_launches *launches, const struct pmk_event *event)
{
    struct pmk_device_event wanted = pmk_device_event_of(event);
    if (event->unavailable || !(wanted.code || wanted.block >= PMK_BLOCK_CACHE))
        return event->unavailable ? event->unavailable : "the ET-SoC-1 does not count this";
    if (wanted.block >= PMK_BLOCK_CACHE)
        return "the firmware's counters were not read; set `traffic` in the configuration, and "
               "mark the region with pmukit_etsoc1_begin_traffic and pmukit_etsoc1_end_traffic";
    const char *name = event->clock ? "minion.cycles" : event->def ? event->def->name : nullptr;
    return pmk_format(launches->arena, "no launch counted %s; select %s", name ? name : event->name,
                      name ? pmk_device_constant(launches->arena, name) : "it");
}

void pmk_launches_settle(struct pmk_launches *launches)
{
    pmk_events events = launches->query->events;
    launches->operands = pmk_array(launches->arena, struct pmk_operand, events.count);
    launches->asked = pmk_array(launches->arena, struct pmk_asked, events.count);
    for (size_t i = 0; i < events.count; i++) {
        pmk_launch_set with = pmk_launches_with(launches, i);
        launches->asked[i] =
            (struct pmk_asked){pmk_device_event_of(&events.items[i]), with,
                               with ? nullptr : why_not_counted(launches, &events.items[i])};
    }
}
