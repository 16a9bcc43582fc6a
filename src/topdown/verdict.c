#include "topdown/verdict.h"

/* Percentages for trees that come with no thresholds. They follow Intel's. */
enum {
    WORK_LIMIT = 70,
    DEEPER_WORK_LIMIT = 60,
    LEVEL_1_LIMIT = 15,
    LEVEL_2_LIMIT = 10,
    DEEPER_LIMIT = 5
};

static bool is_mostly_work(const struct pmk_topdown_node *node)
{
    return node->percent > (node->row->metric->level == 1 ? WORK_LIMIT : DEEPER_WORK_LIMIT);
}

bool pmk_topdown_matters(const struct pmk_topdown_node *node)
{
    const struct pmk_metric *metric = node->row->metric;
    if (!pmk_topdown_is_sound(node))
        return false;
    if (node->row->has_threshold)
        return node->row->over_threshold;
    if (node->parent && !node->parent->matters)
        return false;
    if (metric->is_work)
        return is_mostly_work(node);
    /* A vendor's threshold is undecided only if the node has passed its own part of it, and the
     * rest is about metrics that were not counted. */
    if (metric->threshold || metric->level > 2)
        return node->percent > DEEPER_LIMIT;
    return node->percent > (metric->level == 1 ? LEVEL_1_LIMIT : LEVEL_2_LIMIT);
}

/* Work that is flagged only for something below it comes after any stall. */
static double weight(const struct pmk_topdown_node *node)
{
    return node->row->metric->is_work && !is_mostly_work(node) ? 0 : node->percent;
}

static struct pmk_topdown_node *greatest(struct pmk_topdown_node *first)
{
    struct pmk_topdown_node *best = nullptr;
    for (struct pmk_topdown_node *node = first; node; node = node->next_sibling)
        if (node->matters && (!best || weight(node) > weight(best)))
            best = node;
    return best;
}

static const struct pmk_topdown_node *first_with(const struct pmk_topdown_node *first,
                                                 enum pmukit_quality quality)
{
    while (first && first->row->value.quality != quality)
        first = first->next_sibling;
    return first;
}

/* Only a wide margin has kept such an estimate from being called impossible. */
static const struct pmk_topdown_node *first_wild(const struct pmk_topdown_node *node)
{
    for (; node; node = node->next_sibling) {
        const struct pmk_metric *metric = node->row->metric;
        double number = node->row->value.number, slack = 0.05 * (metric->most - metric->least);
        if (number > metric->most + slack || number < metric->least - slack)
            break;
    }
    return node;
}

/* The comparisons are false for a margin that is not known. */
static bool leads_clearly(const struct pmk_topdown_node *leader,
                          const struct pmk_topdown_node *first)
{
    bool is_clear = leader->margin < leader->percent;
    for (const struct pmk_topdown_node *rival = first; rival; rival = rival->next_sibling) {
        bool competes = rival != leader && pmk_topdown_is_sound(rival) && weight(rival) > 0 &&
                        weight(leader) > 0 && (rival->matters || rival->percent < leader->percent);
        double errors = (leader->margin * leader->margin) + (rival->margin * rival->margin);
        if (competes)
            is_clear &= leader->percent - rival->percent >= sqrt(errors);
    }
    return is_clear;
}

static struct pmk_topdown_node *choose(struct pmk_topdown_node *first, struct pmk_verdict *verdict)
{
    struct pmk_topdown_node *leader = greatest(first);
    const struct pmk_topdown_node *impossible = first_with(first, PMUKIT_IMPOSSIBLE);
    const struct pmk_topdown_node *missing = first_with(first, PMUKIT_UNAVAILABLE);
    double whole = first->parent ? first->parent->percent : 100;
    if (impossible) {
        verdict->stop = PMK_STOP_IMPOSSIBLE;
        verdict->culprit = impossible;
    } else if (missing && !(leader && leader->percent > whole / 2)) {
        verdict->stop = PMK_STOP_UNAVAILABLE;
        verdict->culprit = missing;
    } else if (first_wild(first)) {
        verdict->stop = PMK_STOP_WILD;
        verdict->culprit = first_wild(first);
    } else if (!leader) {
        verdict->stop = PMK_STOP_NONE_OVER;
    } else if (!leads_clearly(leader, first)) {
        verdict->stop = PMK_STOP_UNCERTAIN;
        verdict->culprit = leader;
    } else {
        return leader;
    }
    return nullptr;
}

struct pmk_verdict pmk_topdown_search(struct pmk_topdown_node *first)
{
    struct pmk_verdict verdict = {};
    for (struct pmk_topdown_node *leader; first && (leader = choose(first, &verdict));) {
        leader->on_path = true;
        verdict.bottleneck = leader;
        first = leader->first_child;
    }
    return verdict;
}
