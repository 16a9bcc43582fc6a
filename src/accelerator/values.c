/* An event's value in a part of the chip, from the gains of its blocks. */
#include "accelerator/state.h"
#include "base/strings.h"
#include "result/mapping.h"

struct total {
    double count, error, missed;
    size_t blocks, left_out;
    bool has_outsiders;
    const char *fault;
};

void pmk_launches_turn_to(struct pmk_launches *launches, size_t region)
{
    if (launches->region == region)
        return;
    launches->region = region;
    size_t slot = launches->regions.items[region];
    for (size_t launch = 0; launch < launches->buffers.count; launch++) {
        const struct pmk_buffer *buffer = &launches->buffers.items[launch];
        struct pmk_launch_gains *gains = &launches->gains[launch];
        PMK_EACH (part, launches->neighbourhoods)
            gains->neighbourhoods[part->first] =
                pmk_gains_of_neighbourhood(buffer, part->first, slot);
        PMK_EACH (part, launches->shires) {
            size_t shire = part->first / PMK_SHIRE_NEIGHBOURHOODS;
            gains->caches[shire] = pmk_gains_of_cache(buffer, shire, slot);
        }
        gains->memory = pmk_gains_of_memory(buffer, slot);
    }
}

static void add_gains(struct total *total, const struct pmk_gains *gains, int counter,
                      struct pmk_device_event event)
{
    if (!gains->entered)
        return;
    total->blocks++;
    total->missed += gains->missed;
    total->has_outsiders |= gains->has_outsiders && !event.elapsed;
    if (gains->spoilt)
        total->fault = event.block >= PMK_BLOCK_CACHE
                           ? "firmware zeroed this counter during the region, or would not read it"
                           : "a counter went backwards during the region; something wrote to it";
    if (!event.elapsed) {
        total->count += gains->count[counter];
        total->error += gains->error[counter];
    } else if (gains->count[counter] >= total->count) {
        total->count = gains->count[counter];
        total->error = gains->error[counter];
    }
}

static void add_cache(struct total *total, const struct pmk_launches *launches, size_t launch,
                      size_t shire, int counter, struct pmk_device_event event)
{
    const struct pmk_launch_gains *gains = &launches->gains[launch];
    bool took_part = false;
    for (size_t i = shire * PMK_SHIRE_NEIGHBOURHOODS; i < (shire + 1) * PMK_SHIRE_NEIGHBOURHOODS;
         i++)
        took_part |= gains->neighbourhoods[i].entered || launches->left_out[i];
    total->left_out += took_part && !gains->caches[shire].entered;
    add_gains(total, &gains->caches[shire], counter, event);
}

static struct total total_of(const struct pmk_launches *launches, size_t launch,
                             struct pmk_device_event event, const struct pmk_part *part)
{
    const struct pmk_launch_gains *gains = &launches->gains[launch];
    int counter = pmk_device_counter(launches->buffers.items[launch].header, event);
    struct total total = {};
    if (event.block == PMK_BLOCK_MEMORY)
        add_gains(&total, &gains->memory, counter, event);
    for (size_t i = part->first; i < part->first + part->count; i++) {
        if (event.block == PMK_BLOCK_CACHE && i % PMK_SHIRE_NEIGHBOURHOODS == 0)
            add_cache(&total, launches, launch, i / PMK_SHIRE_NEIGHBOURHOODS, counter, event);
        else if (event.block < PMK_BLOCK_CACHE && launches->left_out[i])
            total.left_out++;
        else if (event.block < PMK_BLOCK_CACHE)
            add_gains(&total, &gains->neighbourhoods[i], counter, event);
    }
    return total;
}

static const char *why_no_block(const struct pmk_launches *launches, struct pmk_device_event event,
                                const struct pmk_part *part)
{
    if (event.block >= PMK_BLOCK_CACHE)
        return "the first hart did not mark this region with pmukit_etsoc1_begin_traffic";
    for (size_t i = part->first; i < part->first + part->count; i++)
        if (launches->left_out[i])
            return launches->left_out[i];
    return "no hart here completed this region";
}

struct pmk_value pmk_launches_value(struct pmk_launches *launches, size_t event,
                                    const struct pmk_part *part, pmk_launch_set among)
{
    const struct pmk_event *asked = &launches->query->events.items[event];
    struct pmk_device_event wanted = launches->asked[event].device;
    if (!among)
        return pmk_unavailable(launches->asked[event].lack ?: "this launch did not count it");
    struct pmk_value mean = pmk_exact(0);
    for (size_t launch = 0; launch < launches->buffers.count; launch++) {
        if (!(among >> launch & 1))
            continue;
        struct total total = total_of(launches, launch, wanted, part);
        if (total.fault || !total.blocks)
            return pmk_unavailable(total.fault ? total.fault
                                               : why_no_block(launches, wanted, part));
        double weight = 1.0 / __builtin_popcountg(among);
        if (asked->clock) {
            double mhz = launches->clock_mhz > 0
                             ? launches->clock_mhz
                             : launches->buffers.items[launch].header->clock_mhz;
            if (mhz == 0)
                return pmk_unavailable("the Minion clock is not known; give it with --clock MHZ");
            weight /= mhz * 1e6;
        }
        mean.number += weight * total.count;
        mean.margin += weight * total.error;
        if (total.left_out || total.missed > 0) {
            mean.quality = PMUKIT_SCALED;
            mean.margin = NAN; /* what the rest counted is not known */
            double covered =
                ((double)total.blocks - total.missed) / (double)(total.blocks + total.left_out);
            mean.coverage = covered < mean.coverage ? covered : mean.coverage;
        }
    }
    return mean;
}

const char *pmk_launches_caveat(struct pmk_launches *launches, const char *caveat, size_t event,
                                const struct pmk_part *part, pmk_launch_set among)
{
    struct pmk_device_event wanted = launches->asked[event].device;
    for (size_t launch = 0; launch < launches->buffers.count; launch++) {
        struct total total =
            among >> launch & 1 ? total_of(launches, launch, wanted, part) : (struct total){};
        const char *const found[] = {
            total.left_out && total.blocks && wanted.block == PMK_BLOCK_CACHE
                ? "it leaves out the shires whose first hart did not mark this region"
                : nullptr,
            total.missed > 0 ? "harts repeated this region at different times, and it covers only "
                               "the calls of the hart that spent longest there"
                             : nullptr,
            total.has_outsiders ? "the counters are shared, so it includes what Minions outside "
                                  "this region did meanwhile"
                                : nullptr,
        };
        for (size_t i = 0; i < PMK_COUNT(found); i++)
            caveat = pmk_join_caveats(launches->arena, caveat, found[i]);
    }
    return caveat;
}
