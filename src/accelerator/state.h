/* What the files of this folder share. */
#pragma once

#include "accelerator/accelerator.h"
#include "accelerator/gains.h"

enum {
    PMK_NEIGHBOURHOODS = PMUKIT_ETSOC1_HARTS / PMUKIT_ETSOC1_NEIGH_HARTS,
    PMK_SHIRE_NEIGHBOURHOODS = PMUKIT_ETSOC1_SHIRE_HARTS / PMUKIT_ETSOC1_NEIGH_HARTS,
    PMK_MOST_LAUNCHES = 64,
};

/* The kinds of counter, which are the PMUs of the built-in machine. */
enum pmk_block { PMK_BLOCK_MINION, PMK_BLOCK_NEIGHBOURHOOD, PMK_BLOCK_CACHE, PMK_BLOCK_MEMORY };

/* An event as the device knows it. */
struct pmk_device_event {
    enum pmk_block block;
    unsigned code;
    bool elapsed; /* a clock: over several blocks it is the longest, and not the sum */
};

/* One neighbourhood, one shire or the chip. */
struct pmk_part {
    struct pmk_scope scope;
    size_t first, count; /* neighbourhoods */
};
typedef PMK_LIST(struct pmk_part) pmk_parts;

/* Bit n stands for launch n. */
typedef uint64_t pmk_launch_set;

struct pmk_launches {
    struct pmk_arena *arena;
    struct pmk_query *query;
    PMK_LIST(struct pmk_buffer) buffers;
    double clock_mhz;
    size_t duration, cycles;                  /* into the query's events */
    pmk_indices regions;                      /* that were entered; into the buffers' */
    const char *left_out[PMK_NEIGHBOURHOODS]; /* why, for one with a hart that never finished */
    size_t faults;                            /* how many of the first notes are those */
    pmk_parts chip, shires, neighbourhoods;

    /* The gains of the region that was last evaluated, for each launch. */
    size_t region;
    struct pmk_launch_gains {
        struct pmk_gains neighbourhoods[PMK_NEIGHBOURHOODS], caches[PMUKIT_ETSOC1_SHIRES], memory;
    } *gains;
    /* For each of the query's events, once that is complete. */
    struct pmk_asked {
        struct pmk_device_event device;
        pmk_launch_set launches; /* that counted it */
        const char *lack;        /* why none did */
    } *asked;
    struct pmk_operand *operands;
    struct pmk_result result;
};

/* As pmk_launches_open, from at least one buffer that has been read. */
[[nodiscard]] bool pmk_launches_new(struct pmk_arena *arena, const struct pmk_buffer *buffers,
                                    size_t count, double clock_mhz, struct pmk_query *query,
                                    struct pmk_launches **launches_made, struct pmk_error *error);

/* duration_time stands for the Minions' cycles. */
struct pmk_device_event pmk_device_event_of(const struct pmk_event *event);

/* Which of a launch's counters has the event, from 0; -1 if none has. */
int pmk_device_counter(const struct pmukit_etsoc1_header *header, struct pmk_device_event event);

/* The launches that counted the event. */
pmk_launch_set pmk_launches_with(const struct pmk_launches *launches, size_t event);

/* The name of the device library's constant for an event's name. */
const char *pmk_device_constant(struct pmk_arena *arena, const char *event);

/* Fills in `asked`. No event may be added after this. */
void pmk_launches_settle(struct pmk_launches *launches);

/* Makes `gains` those of a region. */
void pmk_launches_turn_to(struct pmk_launches *launches, size_t region);

/* An event in a part of the chip: the mean over these launches. */
struct pmk_value pmk_launches_value(struct pmk_launches *launches, size_t event,
                                    const struct pmk_part *part, pmk_launch_set among);

/* `caveat`, which may be null, and what that value leaves out or takes in besides the region. */
const char *pmk_launches_caveat(struct pmk_launches *launches, const char *caveat, size_t event,
                                const struct pmk_part *part, pmk_launch_set among);

/* Notes on harts and regions that were not recorded in full; also fills in `left_out`. */
void pmk_launches_note_faults(struct pmk_launches *launches);

/* Adds the metrics that verdicts rest on, and then notes what bounds each region. */
[[nodiscard]] bool pmk_launches_add_verdicts(struct pmk_launches *launches,
                                             struct pmk_error *error);

[[gnu::format(printf, 2, 3)]] void pmk_launches_note(struct pmk_launches *launches,
                                                     const char *format, ...);
