#include "topdown/outline.h"

#include "base/strings.h"
#include "base/suggest.h"
#include "metric/profile.h"

#include <errno.h>

bool pmk_outline_load(struct pmk_query *query, pmk_metrics *outline, struct pmk_error *error)
{
    *outline = (pmk_metrics){};
    if (!pmk_query_check_topdown(query, error))
        return false;
    for (int level = 1; level <= PMK_MOST_LEVELS; level++) {
        pmk_metric_defs defs = pmk_query_topdown_level(query, level);
        PMK_EACH (def, defs) {
            struct pmk_metric profile = pmk_query_profile(query, *def);
            if (profile.level == level)
                *pmk_push(query->resolver.arena, outline) = profile;
        }
    }
    return pmk_definitions_sound(query->resolver.definitions, error);
}

static const char *bare_name(struct pmk_arena *arena, const char *name)
{
    name = pmk_modern_name(arena, pmk_lower_case(arena, name));
    return pmk_starts_with(name, "tma_") ? name + strlen("tma_") : name;
}

bool pmk_outline_find(struct pmk_arena *arena, pmk_metrics outline, const char *name,
                      const struct pmk_metric **node, struct pmk_error *error)
{
    struct pmk_suggester suggester = {.typed = bare_name(arena, name)};
    PMK_EACH (known, outline) {
        const char *bare = bare_name(arena, known->name);
        *node = known;
        if (pmk_equal(bare, suggester.typed))
            return true;
        pmk_suggester_offer(&suggester, bare);
    }
    return pmk_fail(error, ENOENT, "this CPU's top-down tree has no node '%.200s'%s", name,
                    suggester.count ? pmk_suggester_hint(arena, &suggester)
                                    : "; 'pmukit topdown --level 9 --no-hide' shows them all");
}

bool pmk_outline_is_child(const struct pmk_metric *child, const struct pmk_metric *parent)
{
    return child->level > parent->level && pmk_equal_any_case(child->parent, parent->name) &&
           pmk_equal(child->def->pmu, parent->def->pmu);
}

static void add_from(struct pmk_arena *arena, pmk_metrics outline, const struct pmk_metric *node,
                     int level, pmk_metric_defs *defs)
{
    *pmk_push(arena, defs) = node->def;
    PMK_EACH (child, outline)
        if (child->level <= level && pmk_outline_is_child(child, node))
            add_from(arena, outline, child, level, defs);
}

void pmk_outline_branch(struct pmk_arena *arena, pmk_metrics outline, const char *name, int level,
                        pmk_metric_defs *defs)
{
    PMK_EACH (node, outline)
        if (pmk_equal(node->name, name))
            add_from(arena, outline, node, level, defs);
}
