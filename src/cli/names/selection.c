#include "cli/names/selection.h"

#include "base/strings.h"
#include "event/inventory.h"
#include "metric/correction.h"

#include <errno.h>

static unsigned kinds_called(const char *word)
{
    static const struct {
        char words[2][13];
        unsigned kinds;
    } known[] = {
        {{"hw", "hardware"}, PMK_LISTED_HARDWARE},
        {{"sw", "software"}, PMK_LISTED_SOFTWARE | PMK_LISTED_CLOCK},
        {{"cache", "hwcache"}, PMK_LISTED_CACHE},
        {{"pmu", "pmus"}, PMK_LISTED_PMU},
        {{"tracepoint", "tracepoints"}, PMK_LISTED_TRACEPOINT},
        {{"metric", "metrics"}, PMK_LISTED_METRIC},
        {{"metricgroup", "metricgroups"}, PMK_LISTED_GROUP},
    };
    for (size_t i = 0; i < PMK_COUNT(known); i++)
        if (pmk_equal(word, known[i].words[0]) || pmk_equal(word, known[i].words[1]))
            return known[i].kinds;
    return 0;
}

bool pmk_selection_read(struct pmk_arena *arena, char *const *words,
                        struct pmk_selection *selection, struct pmk_error *error)
{
    *selection = (struct pmk_selection){.whole_kinds = *words ? 0 : PMK_LISTED_ALL};
    for (; *words; words++) {
        if (pmk_equal(*words, "sdt"))
            return pmk_fail(error, EINVAL, "static probes are for tracing; use perf list sdt");
        if (pmk_equal(*words, "pfm"))
            return pmk_fail(error, EINVAL,
                            "pmukit does not use libpfm4's names; `pmukit list pmu` shows the "
                            "vendor's own");
        selection->whole_kinds |= kinds_called(*words);
        if (!kinds_called(*words)) /* with a colon it is a tracepoint's whole name */
            *pmk_push(arena, &selection->globs) =
                strchr(*words, ':') ? *words : pmk_format(arena, "*%s*", *words);
    }
    return true;
}

unsigned pmk_selection_kinds(const struct pmk_selection *selection)
{
    unsigned kinds = selection->whole_kinds;
    PMK_EACH (glob, selection->globs)
        kinds |= strchr(*glob, ':') ? PMK_LISTED_TRACEPOINT : PMK_LISTED_ALL & ~PMK_LISTED_FORM;
    return kinds;
}

bool pmk_selection_matches(const struct pmk_selection *selection, const char *text)
{
    return text && pmk_name_matches(selection->globs, text);
}
