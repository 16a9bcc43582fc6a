#include "render/plan.h"

#include "base/escape.h"
#include "base/strings.h"
#include "plan/coverage.h"
#include "render/grid.h"
#include "render/sheet.h"

#include <inttypes.h>

enum { USUAL_WIDTH = 100, INDENT = 6 };

enum members { ALL_MEMBERS, ANCHORS, ALL_BUT_ANCHORS };

static pmk_strings names_of(struct pmk_arena *arena, const struct pmk_plan *plan,
                            const struct pmk_group *group, enum members which)
{
    pmk_strings names = {};
    PMK_EACH (member, group->members)
        if (which == ALL_MEMBERS || member->anchor == (which == ANCHORS))
            *pmk_push(arena, &names) = plan->query->events.items[member->event].name;
    return names;
}

static const char *cgroup_of(const struct pmk_plan *plan, const struct pmk_group *group)
{
    return plan->query->events.items[group->members.items[0].event].cgroup;
}

/* ---- For programs ---- */

struct entry {
    const struct pmk_group *group;
    const char *cgroup;
    pmk_strings events, anchors, encodings, configs, metrics;
};

#define COLUMN(name, expression)                                    \
    static struct pmk_cell name##_cell(const struct pmk_line *line) \
    {                                                               \
        const struct entry *entry = line->extra;                    \
        return expression;                                          \
    }
#define LIST(strings) ((struct pmk_cell){PMK_CELL_LIST, .list = &(strings)})

COLUMN(pmu, pmk_cell_text(entry->group->pmu->name))
COLUMN(events, LIST(entry->events))
COLUMN(rotation, pmk_cell_count(entry->group->rotation))
COLUMN(pass, pmk_cell_count(entry->group->pass + 1))
COLUMN(coverage, pmk_cell_number(entry->group->coverage))
COLUMN(pinned, pmk_cell_flag(entry->group->pinned))
COLUMN(cgroup, pmk_cell_text(entry->cgroup))
COLUMN(encodings, LIST(entry->encodings))
COLUMN(configs, LIST(entry->configs))
COLUMN(anchors, LIST(entry->anchors))
COLUMN(metrics, LIST(entry->metrics))
COLUMN(why, pmk_cell_text(entry->group->why))

static const struct pmk_column columns[] = {
    {"pmu", pmu_cell},
    {"events", events_cell},
    {"rotation", rotation_cell},
    {"pass", pass_cell},
    {"coverage", coverage_cell},
    {"pinned", pinned_cell},
    {"cgroup", cgroup_cell},
    {"encodings", encodings_cell},
    {"configs", configs_cell},
    {"anchors", anchors_cell},
    {"metrics", metrics_cell},
    {"why", why_cell},
    {},
};

static bool feeds(const struct pmk_group *group, const struct pmk_metric *metric)
{
    PMK_EACH (member, group->members)
        PMK_EACH (input, metric->inputs)
            if (*input == member->event && !member->anchor)
                return true;
    return false;
}

static struct entry describe(struct pmk_arena *arena, const struct pmk_plan *plan,
                             const struct pmk_group *group)
{
    struct entry entry = {group, cgroup_of(plan, group), names_of(arena, plan, group, ALL_MEMBERS),
                          names_of(arena, plan, group, ANCHORS)};
    PMK_EACH (member, group->members) {
        struct pmk_text text = {arena};
        pmk_text_add_encoding(&text, member->encoding);
        *pmk_push(arena, &entry.encodings) = pmk_text_string(&text);
        const uint64_t *config = member->encoding->config;
        *pmk_push(arena, &entry.configs) =
            pmk_format(arena, "%" PRIu32 ":%#" PRIx64 ":%#" PRIx64 ":%#" PRIx64,
                       member->encoding->type, config[0], config[1], config[2]);
    }
    PMK_EACH (metric, plan->query->metrics)
        if (metric->shown && feeds(group, metric))
            *pmk_push(arena, &entry.metrics) = metric->name;
    return entry;
}

static void add_sheet(struct pmk_text *out, const struct pmk_plan *plan, enum pmk_format format)
{
    struct pmk_sheet *sheet =
        pmk_sheet_new(out->arena, format, (const struct pmk_column *const[]){columns, nullptr});
    const struct pmk_result notes = {plan->query};
    PMK_EACH (group, plan->groups) {
        struct entry entry = describe(out->arena, plan, group);
        pmk_sheet_add(sheet, &(struct pmk_line){&notes, .extra = &entry}, out);
    }
    pmk_sheet_finish(sheet, plan->query->resolver.notes, out);
}

/* ---- For people ---- */

/* The groups of one PMU instance. */
struct stretch {
    const struct pmk_group *items;
    size_t count;
};

static struct stretch stretch_at(const struct pmk_plan *plan, size_t start)
{
    struct stretch stretch = {&plan->groups.items[start]};
    while (start + stretch.count < plan->groups.count &&
           stretch.items[stretch.count].pmu == stretch.items->pmu)
        stretch.count++;
    return stretch;
}

static void add_names(struct pmk_text *out, const char *lead, pmk_strings names, size_t width)
{
    size_t line = out->length;
    PMK_EACH (name, names) {
        bool first = name == names.items;
        if (first || out->length - line + strlen(*name) + 2 > width) {
            pmk_text_add(out, first ? "" : "\n");
            line = out->length;
            pmk_text_printf(out, "%*s%s", INDENT, "", first ? lead : "");
        } else {
            pmk_text_add(out, "  ");
        }
        pmk_text_add_printable(out, *name);
    }
    pmk_text_add(out, names.count ? "\n" : "");
}

static void add_supply(struct pmk_text *out, struct pmk_supply supply)
{
    if (!supply.counters)
        return;
    pmk_text_printf(out, ": %u general counter%s%s", supply.counters,
                    supply.counters == 1 ? "" : "s", supply.guessed ? " (assumed)" : "");
    if (supply.free != supply.counters)
        pmk_text_printf(out, ", %u free", supply.free);
    if (supply.watchdog)
        pmk_text_add(out, "; the NMI watchdog is on, and holds a counter");
}

/* All but the PMU's name, so that instances with the same groups give the same text. */
static const char *describe_stretch(struct pmk_arena *arena, const struct pmk_plan *plan,
                                    struct stretch stretch, size_t width)
{
    struct pmk_text text = {arena};
    add_supply(&text, stretch.items->supply);
    pmk_text_add_char(&text, '\n');
    PMK_EACH (group, stretch) {
        pmk_text_printf(&text, "  group %td, ", group - stretch.items + 1);
        if (cgroup_of(plan, group)) {
            pmk_text_add(&text, "in cgroup ");
            pmk_text_add_printable(&text, cgroup_of(plan, group));
            pmk_text_add(&text, ", ");
        }
        if (plan->pass_count > 1)
            pmk_text_printf(&text, "in pass %zu, ", group->pass + 1);
        pmk_text_printf(&text, "%.3g%% of the time: ", 100 * group->coverage);
        pmk_text_add_printable(&text, group->why);
        pmk_text_add_char(&text, '\n');
        add_names(&text, "", names_of(arena, plan, group, ALL_BUT_ANCHORS), width);
        add_names(&text, "anchors: ", names_of(arena, plan, group, ANCHORS), width);
    }
    return pmk_text_string(&text);
}

static void add_groups(struct pmk_text *out, const struct pmk_plan *plan, size_t width)
{
    PMK_LIST(struct block {
        const struct pmk_pmu *first;
        const char *text;
        size_t instances;
    }) blocks = {};
    for (size_t start = 0; start < plan->groups.count;) {
        struct stretch stretch = stretch_at(plan, start);
        start += stretch.count;
        struct block fresh = {stretch.items->pmu,
                              describe_stretch(out->arena, plan, stretch, width)};
        struct block *same = nullptr;
        PMK_EACH (block, blocks)
            if (pmk_equal(block->first->family, fresh.first->family) &&
                pmk_equal(block->text, fresh.text))
                same = block;
        if (!same)
            *(same = pmk_push(out->arena, &blocks)) = fresh;
        same->instances++;
    }
    PMK_EACH (block, blocks) {
        pmk_text_add_printable(out, block->first->name);
        if (block->instances > 1)
            pmk_text_printf(out, " and %zu more like it", block->instances - 1);
        pmk_text_printf(out, "%s\n", block->text);
    }
}

static void add_coverage_line(struct pmk_grid *grid, const char *name, const char *pmu,
                              double coverage, const char *unavailable)
{
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, name);
    pmk_grid_add(grid, PMK_LEFT, PMK_DIM, pmu);
    struct pmk_text *cell = pmk_grid_cell(grid, PMK_RIGHT, unavailable ? PMK_YELLOW : PMK_PLAIN);
    if (unavailable)
        pmk_text_add(cell, "unavailable");
    else
        pmk_text_printf(cell, "%.1f%%", 100 * coverage);
    pmk_grid_add(grid, PMK_LEFT, PMK_DIM, unavailable);
    pmk_grid_end_line(grid);
}

/* Returns the least coverage of anything that can be counted. */
static double add_coverage(struct pmk_text *out, const struct pmk_plan *plan, bool colour)
{
    const struct pmk_query *query = plan->query;
    const double *coverage = pmk_plan_coverage(out->arena, plan);
    struct pmk_grid grid = {.text = {out->arena}, .colour = colour};
    double least = 1;
    pmk_grid_add(&grid, PMK_ACROSS, PMK_BOLD, "Expected coverage");
    pmk_grid_end_line(&grid);
    PMK_EACH (event, query->events) {
        double share = coverage[event - query->events.items];
        if (event->shown)
            add_coverage_line(&grid, event->name, event->cgroup, share, event->unavailable);
        least = !event->unavailable && share < least ? share : least;
    }
    PMK_EACH (metric, query->metrics) {
        const char *unavailable = metric->unavailable;
        PMK_EACH (input, metric->inputs)
            unavailable = unavailable ? unavailable : query->events.items[*input].unavailable;
        if (metric->shown)
            add_coverage_line(&grid, metric->name, metric->core_pmu,
                              pmk_metric_coverage(metric, coverage), unavailable);
    }
    pmk_grid_print(&grid, out);
    return least;
}

static void add_table(struct pmk_text *out, const struct pmk_plan *plan,
                      const struct pmk_style *style)
{
    add_groups(out, plan, style->columns ? style->columns : USUAL_WIDTH);
    double least = add_coverage(out, plan, style->colour);
    pmk_text_printf(out, "\n%zu group%s in %zu pass%s. ", plan->groups.count,
                    plan->groups.count == 1 ? "" : "s", plan->pass_count,
                    plan->pass_count == 1 ? "" : "es");
    if (least < 1)
        pmk_text_printf(out,
                        "The least-counted event runs %.1f%% of the time; --passes would count "
                        "everything in full.\n",
                        100 * least);
    else
        pmk_text_add(out, "Nothing is multiplexed.\n");
    PMK_EACH (note, plan->query->resolver.notes) {
        pmk_text_add(out, "Note: ");
        pmk_text_add_printable(out, *note);
        pmk_text_add_char(out, '\n');
    }
}

void pmk_text_add_plan(struct pmk_text *out, const struct pmk_plan *plan,
                       const struct pmk_style *style)
{
    bool is_csv = style->format == PMK_FORMAT_CSV || style->format == PMK_FORMAT_PERF_CSV;
    if (style->format == PMK_FORMAT_TABLE)
        add_table(out, plan, style);
    else
        add_sheet(out, plan, is_csv ? PMK_FORMAT_CSV : PMK_FORMAT_JSON);
}
