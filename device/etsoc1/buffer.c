/* Lays the buffer out, gives each hart its own lines of it, and seals them. */
#include "pmukit/etsoc1_internal.h"

_Static_assert(sizeof(struct pmukit_etsoc1_header) == PMUKIT_ETSOC1_LINE &&
                   sizeof(struct pmukit_etsoc1_head) == PMUKIT_ETSOC1_LINE &&
                   sizeof(struct pmukit_etsoc1_slot) % PMUKIT_ETSOC1_LINE == 0,
               "two harts must never write to one line");

#define EVICT_TO_MEMORY (UINT64_C(3) << 58)

unsigned pmukit_etsoc1_hart_id(void)
{
    uint64_t id;
    __asm__ volatile("csrr %0, 0xcd0" : "=r"(id));
    return (unsigned)id;
}

/* Volatile, or the compiler would call memset. */
static void clear(void *start, size_t size)
{
    volatile pmukit_etsoc1_word *words = start;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = 0;
}

static bool name_fits(const char *name)
{
    for (unsigned length = 0; name && length < PMUKIT_ETSOC1_NAME_SIZE; length++)
        if (!name[length])
            return length > 0;
    return false;
}

static bool config_is_sound(const struct pmukit_etsoc1_config *config, unsigned hart_id)
{
    if (!config || !config->buffer || (uintptr_t)config->buffer % PMUKIT_ETSOC1_LINE ||
        config->first_hart >= PMUKIT_ETSOC1_HARTS ||
        config->hart_count > PMUKIT_ETSOC1_HARTS - config->first_hart ||
        hart_id - config->first_hart >= config->hart_count || !config->regions)
        return false;
    for (unsigned i = 0; i < config->region_count; i++)
        if (!name_fits(config->regions[i]))
            return false;
    return true;
}

/* Every hart works the header out for itself, as it cannot see another's writes. */
static enum pmukit_etsoc1_status describe(const struct pmukit_etsoc1_config *config,
                                          struct pmukit_etsoc1_header *header)
{
    size_t areas =
        PMUKIT_ETSOC1_AREA_COUNT(config->first_hart, config->hart_count, config->traffic);
    size_t fixed = PMUKIT_ETSOC1_AREA_OFFSET(areas, 0);
    if (config->size < fixed)
        return PMUKIT_ETSOC1_NO_ROOM;
    size_t room = (config->size - fixed) / (PMUKIT_ETSOC1_AREA_OFFSET(areas, 1) - fixed);
    if (room > PMUKIT_ETSOC1_MAX_REGIONS)
        room = PMUKIT_ETSOC1_MAX_REGIONS;

    enum pmukit_etsoc1_status status =
        pmukit_etsoc1_resolve(config->selection ? config->selection : &pmukit_etsoc1_stock,
                              header->events, header->selectors);
    if (status != PMUKIT_ETSOC1_OK)
        return status;
    header->magic = PMUKIT_ETSOC1_MAGIC;
    header->version = PMUKIT_ETSOC1_VERSION;
    header->flags = config->traffic ? PMUKIT_ETSOC1_HAS_TRAFFIC : 0;
    header->clock_mhz = config->clock_mhz;
    header->launch = config->launch;
    header->first_hart = (uint16_t)config->first_hart;
    header->hart_count = (uint16_t)config->hart_count;
    header->region_count = config->region_count < room ? config->region_count : (uint32_t)room;
    header->regions_named = config->region_count;
    header->stamp = pmukit_etsoc1_stamp(header);
    return PMUKIT_ETSOC1_OK;
}

static void write_names(const struct pmukit_etsoc1_config *config,
                        struct pmukit_etsoc1_header *header)
{
    char *names = (char *)(header + 1);
    size_t size = (size_t)header->region_count * PMUKIT_ETSOC1_NAME_SIZE;
    clear(names, size);
    for (size_t region = 0; region < header->region_count; region++)
        for (size_t i = 0; config->regions[region][i]; i++)
            names[region * PMUKIT_ETSOC1_NAME_SIZE + i] = config->regions[region][i];
    header->names_checksum = pmukit_etsoc1_checksum(names, size);
}

static void claim(struct pmukit_etsoc1_hart *hart, unsigned kind, unsigned first, unsigned count,
                  uint64_t stamp)
{
    hart->areas[kind].first = first;
    hart->areas[kind].count = count;
    for (unsigned area = first; area < first + count; area++) {
        struct pmukit_etsoc1_head *head = head_of(hart, area);
        clear(head, PMUKIT_ETSOC1_AREA_SIZE(hart->region_count));
        head->stamp = stamp;
        head->area = area;
        head->state = PMUKIT_ETSOC1_ATTACHED;
    }
}

enum pmukit_etsoc1_status pmukit_etsoc1_attach(struct pmukit_etsoc1_hart *hart,
                                               const struct pmukit_etsoc1_config *config,
                                               unsigned hart_id)
{
    clear(hart, sizeof *hart);
    if (!config_is_sound(config, hart_id))
        return PMUKIT_ETSOC1_BAD_ARGUMENT;
    bool is_first = hart_id == config->first_hart;
    struct pmukit_etsoc1_header own_copy, *header = is_first ? config->buffer : &own_copy;
    enum pmukit_etsoc1_status status = describe(config, header);
    if (status != PMUKIT_ETSOC1_OK)
        return status;
    if (is_first)
        write_names(config, header);

    hart->buffer = config->buffer;
    hart->region_count = header->region_count;
    hart->shire = hart_id / PMUKIT_ETSOC1_SHIRE_HARTS;
    hart->slots = slots_of(hart, hart_id - config->first_hart);
    claim(hart, OWN_AREA, hart_id - config->first_hart, 1, header->stamp);
    if (config->traffic && (is_first || hart_id % PMUKIT_ETSOC1_SHIRE_HARTS == 0)) {
        unsigned shires_before = hart->shire - config->first_hart / PMUKIT_ETSOC1_SHIRE_HARTS;
        claim(hart, BANK_AREAS, config->hart_count + shires_before * PMUKIT_ETSOC1_BANKS,
              PMUKIT_ETSOC1_BANKS, header->stamp);
    }
    if (config->traffic && is_first)
        claim(hart, MEMORY_AREAS,
              config->hart_count + PMUKIT_ETSOC1_BANK_COUNT(config->first_hart, config->hart_count),
              PMUKIT_ETSOC1_MEMORY_SHIRES, header->stamp);
    return PMUKIT_ETSOC1_OK;
}

void pmukit_etsoc1_finish(struct pmukit_etsoc1_hart *hart)
{
    for (unsigned kind = 0; kind < AREA_KINDS; kind++) {
        for (unsigned i = 0; i < hart->areas[kind].count; i++) {
            struct pmukit_etsoc1_head *head = head_of(hart, hart->areas[kind].first + i);
            if (kind == OWN_AREA) {
                head->dropped = hart->dropped;
                head->unmatched = hart->unmatched;
            }
            head->state = PMUKIT_ETSOC1_FINISHED;
            head->checksum = pmukit_etsoc1_area_checksum(head, hart->region_count);
        }
    }
}

static void evict(const void *start, const void *end)
{
    for (uintptr_t line = (uintptr_t)start; line < (uintptr_t)end; line += PMUKIT_ETSOC1_LINE)
        __asm__ volatile("li x31, 64\n csrw 0x89f, %0\n csrwi 0x830, 6" /* evict, then wait */
                         :
                         : "r"(EVICT_TO_MEMORY | line)
                         : "x31", "memory");
}

void pmukit_etsoc1_publish(const struct pmukit_etsoc1_hart *hart)
{
    if (!hart->buffer)
        return;
    __asm__ volatile("fence" : : : "memory");
    for (unsigned kind = 0; kind < AREA_KINDS; kind++) {
        const struct pmukit_etsoc1_span *span = &hart->areas[kind];
        evict(head_of(hart, span->first), head_of(hart, span->first + span->count));
    }
    if (hart->areas[OWN_AREA].first == 0)
        evict(hart->buffer, head_of(hart, 0));
}
