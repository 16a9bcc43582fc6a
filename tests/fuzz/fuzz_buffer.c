#include "accelerator/state.h"
#include "support.h"

/* Puts the checksums right, so that changed records get read. */
static void seal(struct input input)
{
    struct pmukit_etsoc1_header *header = (void *)input.bytes;
    if (input.size < sizeof *header)
        return;
    size_t regions = header->region_count;
    header->stamp = pmukit_etsoc1_stamp(header);
    if (input.size < PMUKIT_ETSOC1_AREA_OFFSET(0, regions))
        return;
    header->names_checksum = pmukit_etsoc1_checksum(header + 1, regions * PMUKIT_ETSOC1_NAME_SIZE);
    for (size_t area = 0; PMUKIT_ETSOC1_AREA_OFFSET(area + 1, regions) <= input.size; area++) {
        struct pmukit_etsoc1_head *head =
            (void *)(input.bytes + PMUKIT_ETSOC1_AREA_OFFSET(area, regions));
        head->stamp = head->stamp ? header->stamp : 0;
        head->checksum = pmukit_etsoc1_area_checksum(head, regions);
    }
}

bool try_input(struct input input, struct pmk_error *error)
{
    static const enum pmk_level levels[] = {PMK_LEVEL_MACHINE, PMK_LEVEL_SHIRE,
                                            PMK_LEVEL_NEIGHBOURHOOD};
    if (input.size % 2 == 0)
        seal(input);
    struct pmk_buffer buffer;
    struct pmk_launches *launches;
    if (!pmk_buffer_parse(input.arena, "input", input.bytes, input.size, &buffer, error) ||
        !pmk_launches_new(input.arena, &buffer, 1, 0,
                          query_on(input.arena, PMK_ACCELERATOR_MACHINE), &launches, error))
        return false;
    for (size_t region = 0; region < pmk_launches_region_count(launches); region++)
        render_every_way(input.arena, pmk_launches_evaluate(launches, region,
                                                            levels[region % PMK_COUNT(levels)]));
    return true;
}
