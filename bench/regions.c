/* regions [LIBPAPI]: nanoseconds for a pair of bare group reads, for a region's begin and end, and
 * for those of PAPI's high-level API. They take turns, and each figure is a median over batches.
 * The environment says what the two libraries count; with no request, the region is switched off.
 */
#include "count/counters.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BATCHES = 1001, PAIRS = 200, EVENTS = 4 };

static int leader = -1;
static int (*papi_begin)(const char *), (*papi_end)(const char *);

static void insist(bool condition, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "regions: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

static void open_group(void)
{
    const int events[EVENTS] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS};
    for (int i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_SOFTWARE,
            .size = sizeof attr,
            .config = (uint64_t)events[i],
            .disabled = i == 0,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        };
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        insist(fd >= 0, "perf_event_open");
        leader = i == 0 ? fd : leader;
    }
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
}

static void bare_pairs(void)
{
    uint64_t totals[3 + EVENTS];
    for (int i = 0; i < 2 * PAIRS; i++)
        insist(read(leader, totals, sizeof totals) == sizeof totals, "read");
}

static void our_pairs(void)
{
    for (int i = 0; i < PAIRS; i++) {
        pmukit_region_begin("kernel");
        pmukit_region_end("kernel");
    }
}

static void papi_pairs(void)
{
    for (int i = 0; i < PAIRS; i++)
        insist(papi_begin("kernel") == 0 && papi_end("kernel") == 0, "PAPI");
}

static bool papi_counts(void)
{
    if (papi_begin("kernel") == 0 && papi_end("kernel") == 0)
        return true;
    (void)fputs("PAPI is left out: it counts nothing on a CPU that it does not know\n", stderr);
    return false;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        void *papi = dlopen(argv[1], RTLD_NOW);
        insist(papi, "loading PAPI");
        papi_begin = (typeof(papi_begin))dlsym(papi, "PAPI_hl_region_begin");
        papi_end = (typeof(papi_end))dlsym(papi, "PAPI_hl_region_end");
    }
    open_group();
    void (*const ways[])(void) = {bare_pairs, our_pairs, papi_pairs};
    size_t count = 2 + (argc > 1 && papi_counts());
    static uint64_t times[PMK_COUNT(ways)][BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        for (size_t way = 0; way < count; way++) {
            uint64_t began = pmk_now();
            ways[way]();
            times[way][batch] = pmk_now() - began;
        }
    for (size_t way = 0; way < count; way++) {
        qsort(times[way], BATCHES, sizeof **times, compare_times);
        uint64_t median = times[way][BATCHES / 2];
        printf("%.2f\n", (double)median / PAIRS);
    }
    (void)fflush(stdout);
    if (argc > 1)
        _exit(EXIT_SUCCESS); /* before PAPI writes out a record of every call */
}
