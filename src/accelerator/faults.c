/* Tells of harts and regions that were not recorded in full. */
#include "accelerator/state.h"
#include "base/strings.h"

static const char *hart_list(struct pmk_arena *arena, pmk_cpus harts)
{
    struct pmk_text text = {arena};
    pmk_text_add(&text, harts.count == 1 ? "hart " : "harts ");
    pmk_text_add_cpus(&text, harts);
    return pmk_text_string(&text);
}

static pmk_cpus harts_in_state(struct pmk_arena *arena, const struct pmk_buffer *buffer,
                               enum pmk_area_state state)
{
    pmk_cpus harts = {};
    for (size_t area = 0; area < buffer->header->hart_count; area++)
        if (buffer->states[area] == state)
            *pmk_push(arena, &harts) = buffer->header->first_hart + (int)area;
    return harts;
}

/* A hart's events go into counters that its neighbours share, so none of theirs can be used. */
static void note_harts(struct pmk_launches *launches, const struct pmk_buffer *buffer)
{
    struct pmk_arena *arena = launches->arena;
    pmk_cpus unfinished = harts_in_state(arena, buffer, PMK_AREA_UNFINISHED);
    PMK_EACH (hart, unfinished)
        if (!launches->left_out[*hart / PMUKIT_ETSOC1_NEIGH_HARTS])
            launches->left_out[*hart / PMUKIT_ETSOC1_NEIGH_HARTS] =
                pmk_format(arena, "hart %d never finished", *hart);
    if (unfinished.count)
        pmk_launches_note(launches,
                          "%s: %s never finished; a neighbourhood with such a hart is left out of "
                          "every total and mean",
                          buffer->path, hart_list(arena, unfinished));
    pmk_cpus silent = harts_in_state(arena, buffer, PMK_AREA_UNWRITTEN);
    if (silent.count)
        pmk_launches_note(launches, "%s: %s wrote nothing, and are taken to have been idle",
                          buffer->path, hart_list(arena, silent));
}

static void note_calls(struct pmk_launches *launches, const struct pmk_buffer *buffer)
{
    struct pmk_arena *arena = launches->arena;
    const struct pmukit_etsoc1_header *header = buffer->header;
    pmk_cpus unmatched = {}, *open = pmk_array(arena, pmk_cpus, buffer->regions.count);
    uint64_t dropped = 0;
    for (size_t area = 0; area < header->hart_count; area++) {
        const struct pmukit_etsoc1_slot *slots = pmk_buffer_slot(buffer, area, 0);
        if (!slots)
            continue;
        int hart = header->first_hart + (int)area;
        dropped += pmk_buffer_head(buffer, area)->dropped;
        if (pmk_buffer_head(buffer, area)->unmatched)
            *pmk_push(arena, &unmatched) = hart;
        for (size_t region = 0; region < buffer->regions.count; region++)
            if (slots[region].depth)
                *pmk_push(arena, &open[region]) = hart;
    }
    if (header->regions_named > header->region_count || dropped)
        pmk_launches_note(launches, "%s: had room for %u of its %u regions; %ju calls were dropped",
                          buffer->path, header->region_count, header->regions_named,
                          (uintmax_t)dropped);
    if (unmatched.count)
        pmk_launches_note(launches, "%s: %s ended a region that had not begun", buffer->path,
                          hart_list(arena, unmatched));
    for (size_t region = 0; region < buffer->regions.count; region++)
        if (open[region].count)
            pmk_launches_note(
                launches, "%s: %s left the region '%s' open; that call is not counted",
                buffer->path, hart_list(arena, open[region]), buffer->regions.items[region]);
}

void pmk_launches_note_faults(struct pmk_launches *launches)
{
    PMK_EACH (buffer, launches->buffers) {
        note_harts(launches, buffer);
        note_calls(launches, buffer);
    }
}
