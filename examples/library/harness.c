/* A benchmark harness: counts each of several trials with a counter set. It needs no `pmukit stat`.
 *
 *     cc harness.c $(pkg-config --cflags --libs pmukit) -o harness
 *     ./harness task-clock,page-faults,instructions
 */
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *(*volatile fill)(void *, int, size_t) = memset; /* so that it is not optimised away */

static void print_values(const struct pmukit_set *set)
{
    for (size_t i = 0; i < pmukit_set_size(set); i++) {
        const struct pmukit_value *value = pmukit_set_at(set, i);
        if (pmukit_value_quality(value) == PMUKIT_UNAVAILABLE)
            printf("  %s: unavailable: %s\n", pmukit_value_name(value), pmukit_value_reason(value));
        else
            printf("  %s: %g %s (%s)\n", pmukit_value_name(value), pmukit_value_number(value),
                   pmukit_value_unit(value), pmukit_quality_name(pmukit_value_quality(value)));
    }
}

static int run_trial(struct pmukit_set *set, size_t mebibytes)
{
    char *memory = (char *)malloc(mebibytes << 20);
    if (!memory)
        return 0;
    int failure = pmukit_set_start(set);
    fill(memory, 1, mebibytes << 20);
    if (!failure)
        failure = pmukit_set_read(set);
    free(memory);
    if (!failure) {
        printf("filling %zu MiB\n", mebibytes);
        print_values(set);
    }
    return failure;
}

int main(int argc, char **argv)
{
    struct pmukit_set *set = pmukit_set_new();
    int failure = pmukit_set_add_events(set, argc > 1 ? argv[1] : "task-clock,page-faults");
    for (size_t mebibytes = 1; !failure && mebibytes <= 16; mebibytes *= 4)
        failure = run_trial(set, mebibytes);
    if (failure)
        (void)fprintf(stderr, "harness: %s\n", pmukit_set_error(set));
    pmukit_set_free(set);
    return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
