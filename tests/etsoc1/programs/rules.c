/* Checks the sharing rules, and what the library refuses, from the inside. */
#include "emulator.h"

static void check_refusals(void)
{
    emulator_require(pmukit_etsoc1_select(7, PMUKIT_ETSOC1_MINION_TL_OPS) ==
                     PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_select(6, PMUKIT_ETSOC1_NEIGH_ICACHE_REQ) ==
                     PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_select(3, 29) == PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_select(3, 33) == PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_select(8, PMUKIT_ETSOC1_NEIGH_TAG + 19) ==
                     PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_select(2, 1) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(pmukit_etsoc1_select(9, 0) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    static const struct pmukit_etsoc1_selection misplaced = {
        .minion = {PMUKIT_ETSOC1_MINION_TS_OPS},
        .neigh = {(enum pmukit_etsoc1_neigh_event)(int)PMUKIT_ETSOC1_MINION_TL_OPS}};
    emulator_require(pmukit_etsoc1_program(&misplaced) == PMUKIT_ETSOC1_BAD_EVENT);
    emulator_require(pmukit_etsoc1_program(nullptr) == PMUKIT_ETSOC1_BAD_ARGUMENT);
}

/* Against the rules: all select cycles, and each Minion but the first has its own event on 7. */
void firmware(unsigned hart)
{
    unsigned minion = hart / 2 % 8;
    pmukit_etsoc1_select(3, PMUKIT_ETSOC1_MINION_CYCLES);
    pmukit_etsoc1_select(4, hart % 2 ? PMUKIT_ETSOC1_MINION_TL_OPS : PMUKIT_ETSOC1_MINION_TS_OPS);
    pmukit_etsoc1_select(7, minion ? PMUKIT_ETSOC1_NEIGH_TAG + 10 - minion : 0);
    pmukit_etsoc1_grant();
    check_refusals(); /* which must change nothing */
}

static void check_sharing(unsigned hart)
{
    uint64_t before[6], after[6];
    pmukit_etsoc1_read(before);
    emulator_barrier();
    if (hart % 2 == 0) {
        emulator_happen(PMUKIT_ETSOC1_MINION_TL_OPS, 3);
        emulator_happen(PMUKIT_ETSOC1_MINION_TS_OPS, 5);
    }
    if (hart % 16 == 0) {
        emulator_clock(100);
        for (unsigned code = 1; code < 10; code++)
            emulator_happen(PMUKIT_ETSOC1_NEIGH_TAG + code, code);
    }
    emulator_barrier();
    pmukit_etsoc1_read(after);
    emulator_require(after[0] - before[0] == 800);
    emulator_require(after[1] - before[1] == (hart % 2 ? 24 : 40));
    emulator_require(after[4] - before[4] == 9);

    uint64_t single;
    __asm__ volatile("csrr %0, 0xc03" : "=r"(single));
    emulator_require(single != after[0]);
}

static void check_firmware_calls(void)
{
    uint64_t value = 1;
    emulator_cache_traffic(33, 3, 2, 77);
    emulator_memory_traffic(7, 1, 88);
    emulator_require(pmukit_etsoc1_read_cache(34, 0, 0, &value) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(pmukit_etsoc1_read_cache(0, 4, 0, &value) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(pmukit_etsoc1_read_cache(0, 0, 3, &value) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(pmukit_etsoc1_read_memory(0, 3, &value) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(pmukit_etsoc1_read_memory(8, 0, &value) == PMUKIT_ETSOC1_BAD_ARGUMENT &&
                     value == 1);
    emulator_require(pmukit_etsoc1_read_cache(33, 3, 2, &value) == PMUKIT_ETSOC1_OK && value == 77);
    emulator_require(pmukit_etsoc1_read_memory(7, 1, &value) == PMUKIT_ETSOC1_OK && value == 88);
}

static const char *const regions[] = {"a", "b"};
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(2, 100, 2, true) + 64];

static enum pmukit_etsoc1_status attach(struct pmukit_etsoc1_hart *pmu, char *start, size_t size,
                                        const char *const *names, unsigned hart)
{
    const struct pmukit_etsoc1_config config = {start, size, 2, 100, names, 2, nullptr, true, 1, 1};
    return pmukit_etsoc1_attach(pmu, &config, hart);
}

static void use(struct pmukit_etsoc1_hart *pmu)
{
    pmukit_etsoc1_begin_traffic(pmu, 1);
    pmukit_etsoc1_end_traffic(pmu, 1);
    pmukit_etsoc1_finish(pmu);
    pmukit_etsoc1_publish(pmu);
}

enum { LINES = sizeof buffer / 64, UNTOUCHED = 0x5a };

static void wipe(void)
{
    for (size_t i = 0; i < sizeof buffer; i++)
        ((volatile char *)buffer)[i] = UNTOUCHED;
}

static bool line_was_written(size_t line)
{
    for (size_t i = 0; i < 64; i++)
        if (buffer[64 * line + i] != UNTOUCHED)
            return true;
    return false;
}

static void check_bad_configurations(void)
{
    static const char *const long_name[] = {
        "a", "0123456789012345678901234567890123456789012345678901234567890123"};
    struct pmukit_etsoc1_hart pmu;
    wipe();
    emulator_require(attach(&pmu, buffer + 8, sizeof buffer - 8, regions, 2) ==
                     PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(attach(&pmu, buffer, sizeof buffer, regions, 1) == PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(attach(&pmu, buffer, sizeof buffer, regions, 102) ==
                     PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(attach(&pmu, buffer, sizeof buffer, long_name, 2) ==
                     PMUKIT_ETSOC1_BAD_ARGUMENT);
    emulator_require(attach(&pmu, buffer, 640, regions, 2) == PMUKIT_ETSOC1_NO_ROOM);
    use(&pmu);
    for (size_t line = 0; line < LINES; line++)
        emulator_require(!line_was_written(line));
}

/* Plays each hart in turn: every line has one writer, who evicts it, and none is past the end. */
static void check_line_ownership(void)
{
    static uint8_t writers[LINES];
    for (unsigned hart = 2; hart < 102; hart++) {
        struct pmukit_etsoc1_hart pmu;
        uint64_t evicted = emulator_evicted();
        wipe();
        emulator_require(attach(&pmu, buffer, sizeof buffer, regions, hart) == PMUKIT_ETSOC1_OK);
        use(&pmu);
        for (size_t line = 0; line < LINES; line++) {
            writers[line] += line_was_written(line);
            evicted += line_was_written(line);
        }
        emulator_require(evicted == emulator_evicted());
    }
    for (size_t line = 0; line < LINES; line++)
        emulator_require(writers[line] == (line < LINES - 1));
}

void kernel(unsigned hart)
{
    check_sharing(hart);
    if (hart == 0) {
        check_firmware_calls();
        check_bad_configurations();
        check_line_ownership();
        emulator_dump_at_exit("checked", 7);
    }
}
