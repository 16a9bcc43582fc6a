#include "base/escape.h"
#include "base/strings.h"
#include "cli/measure.h"
#include "topdown/drill.h"
#include "topdown/outline.h"
#include "topdown/show.h"

enum { DEFAULT_LEVEL = 2 };

struct topdown_view {
    struct pmk_view view;
    long level; /* 0 unless given */
    const char *node;
    bool wants_drill;
    struct pmk_topdown_style style;

    struct pmk_measure *measure;
    struct pmk_drill drill;
    struct pmk_observer driller;
    bool is_drilling, has_more;
};

#define FIELD(name) offsetof(struct topdown_view, name)

static const struct pmk_option options[] = {
    {'l', "level", "N", "go down to this level (default 2; with --node, one below it)",
     PMK_OPTION_NUMBER, FIELD(level), 1, PMK_MOST_LEVELS},
    {0, "node", "NAME", "measure only this node and what is below it", PMK_OPTION_STRING,
     FIELD(node)},
    {0, "drill", nullptr, "run once for each level, measuring only below the bottleneck",
     PMK_OPTION_ON, FIELD(wants_drill), .live_only = true},
    {0, "no-hide", nullptr, "also show the nodes that are under their thresholds", PMK_OPTION_ON,
     FIELD(style.hide_nothing)},
    {},
};

static const char *obstacle_to_drilling(const struct pmk_measure *measure)
{
    if (!measure->command && !measure->when.timeout)
        return "needs a command to run for each level, or --timeout to say how long each takes";
    if (measure->when.interval || !measure->when.repeat || measure->output.record)
        return "measures each level in a run of its own, so it excludes -I, -r 0 and --record";
    PMK_EACH (request, measure->what.requests)
        if (request->kind != PMK_ASK_CGROUPS)
            return "keeps the counters for one level at a time, so it excludes -e, -M and --define";
    const struct pmk_target *target = &measure->set.count.target;
    if (measure->set.aggregation.level == PMK_LEVEL_THREAD && measure->command &&
        !target->processes.count && !target->threads.count)
        return "excludes --per-thread for a command: each run has other threads";
    return nullptr;
}

static bool prepare(struct pmk_view *view, struct pmk_measure *measure, struct pmk_error *error)
{
    struct topdown_view *self = (struct topdown_view *)view;
    self->measure = measure;
    /* Counting more for a threshold's sake would blur the values themselves. */
    measure->what.no_thresholds = true;
    self->style.hide_nothing |= measure->output.verbose > 0;
    const char *obstacle = self->wants_drill ? obstacle_to_drilling(measure) : nullptr;
    return !obstacle || pmk_fail_usage(measure->cli, error, "--drill %s", obstacle);
}

static bool choose_branch(struct topdown_view *self, struct pmk_query *query, pmk_metric_defs *defs,
                          struct pmk_error *error)
{
    struct pmk_arena *arena = query->resolver.arena;
    pmk_metrics outline;
    const struct pmk_metric *node;
    if (!pmk_outline_load(query, &outline, error) ||
        !pmk_outline_find(arena, outline, self->node, &node, error))
        return false;
    if (self->level && self->level < node->level)
        return pmk_fail(error, EINVAL, "--level %ld stops above %s, which is at level %d",
                        self->level, node->name, node->level);
    self->style.focus = self->drill.focus = node->name;
    pmk_outline_branch(arena, outline, node->name, self->level ? (int)self->level : node->level + 1,
                       defs);
    return true;
}

static void note_depth(struct pmk_query *query, int level)
{
    int depth = level;
    while (depth > 1 && !pmk_query_topdown_level(query, depth).count)
        depth--;
    struct pmk_resolver *resolver = &query->resolver;
    if (depth < level)
        pmk_add_once(resolver->arena, &resolver->notes,
                     pmk_format(resolver->arena, "This CPU's tree ends at level %d.", depth));
}

static bool ask(struct pmk_view *view, struct pmk_measure *, struct pmk_query *query,
                struct pmk_error *error)
{
    struct topdown_view *self = (struct topdown_view *)view;
    pmk_metric_defs branch = {};
    if (self->node && !self->style.focus && !choose_branch(self, query, &branch, error))
        return false;
    if (self->wants_drill)
        return pmk_drill_ask(&self->drill, query, error);
    note_depth(query, (int)self->level);
    if (self->node)
        return pmk_query_add_definitions(query, branch, error);
    return pmk_query_add_topdown(query, self->level ? (int)self->level : DEFAULT_LEVEL, error);
}

static void add_ids(struct pmk_text *text, const char *option, pmk_ids ids)
{
    PMK_EACH (id, ids)
        pmk_text_printf(text, "%s%d", id == ids.items ? option : ",", *id);
}

/* In words that both pmukit and perf record take. */
static const char *describe_target(struct pmk_arena *arena, const struct pmk_measure *measure)
{
    const struct pmk_target *target = &measure->set.count.target;
    struct pmk_text text = {arena};
    add_ids(&text, " -p ", target->processes);
    add_ids(&text, " -t ", target->threads);
    if (!text.length && target->kind != PMK_TARGET_COMMAND) {
        pmk_text_add(&text, measure->where.cpus ? " -C" : " -a");
        if (measure->where.cpus)
            pmk_text_add_shell_word(&text, measure->where.cpus);
    }
    pmk_text_add(&text, measure->what.all_user ? " --all-user" : "");
    pmk_text_add(&text, measure->what.all_kernel ? " --all-kernel" : "");
    pmk_text_add(&text, measure->command ? " --" : "");
    for (char **word = measure->command; word && *word; word++)
        pmk_text_add_shell_word(&text, *word);
    return pmk_text_string(&text);
}

static struct pmk_renderer *make_renderer(struct pmk_view *view, struct pmk_arena *arena,
                                          const struct pmk_query *query,
                                          const struct pmk_style *style)
{
    struct topdown_view *self = (struct topdown_view *)view;
    if (self->is_drilling)
        return nullptr;
    self->style.target = describe_target(arena, self->measure);
    struct pmk_guide *guide = pmk_guide_new(arena, query);
    return style->format == PMK_FORMAT_TABLE
               ? pmk_topdown_table_new(arena, guide, style, &self->style)
               : pmk_topdown_sheet_new(arena, guide, style, &self->style);
}

static bool was_cut_short(const struct pmk_measure *measure)
{
    return measure->stop || measure->cli->status;
}

/* A run that failed did other work than those before it, so it is kept only if it is the first. */
static bool take_round(struct pmk_observer *observer, const struct pmk_result *result,
                       struct pmk_error *)
{
    struct topdown_view *self = (void *)((char *)observer - FIELD(driller));
    if (!result->region && !(self->drill.rounds && was_cut_short(self->measure)))
        self->has_more = pmk_drill_take(&self->drill, result);
    return true;
}

static bool drill_down(struct topdown_view *self, struct pmk_query **query, struct pmk_error *error)
{
    struct pmk_measure *measure = self->measure;
    struct pmk_arena *arena = measure->cli->arena;
    bool always_passes = measure->set.plan.passes;
    for (size_t rounds = 0;; rounds++) {
        if (!pmk_measure_query(measure, query, error))
            return false;
        self->drill.can_use_passes = measure->set.plan.can_rerun && !always_passes;
        measure->set.plan.passes = always_passes || self->drill.in_passes;
        if (self->drill.in_passes)
            pmk_add_once(arena, &(*query)->resolver.notes,
                         "A level that was too close to call was measured again, in passes.");
        pmk_measure_progress(measure, pmk_format(arena, "drilling: run %zu", rounds + 1));
        bool well = pmk_measure_run(measure, *query, error);
        measure->resolver.notes = (*query)->resolver.notes;
        if (!well || !self->has_more || was_cut_short(measure) || self->drill.rounds == rounds)
            return well;
    }
}

static bool run_drill(struct topdown_view *self, struct pmk_error *error)
{
    struct pmk_measure *measure = self->measure;
    struct pmk_arena *arena = measure->cli->arena;
    self->drill = (struct pmk_drill){arena, self->level ? (int)self->level : PMK_MOST_LEVELS};
    self->driller.result = take_round;
    *pmk_push(arena, &measure->observers) = &self->driller;
    self->is_drilling = true;
    struct pmk_query *query;
    bool well = drill_down(self, &query, error);
    if (!self->drill.rounds)
        return well;
    self->is_drilling = false;
    measure->observers.count--;

    pmk_strings *notes = &query->resolver.notes;
    if (self->drill.rounds > 1)
        pmk_add_once(arena, notes, "Each level is from a run of its own.");
    if (self->has_more)
        pmk_add_once(arena, notes, "A run failed or was stopped, so the drilling went no deeper.");
    self->drill.found.query = query;
    struct pmk_error later, *next = well ? error : &later;
    return pmk_measure_show_begin(measure, query, next) &&
           pmk_measure_show(measure, &self->drill.found, next) &&
           pmk_measure_show_end(measure, query, next) && well;
}

static const struct topdown_view fresh = {
    {"The tree", options, .prepare = prepare, .ask = ask, .renderer = make_renderer}};

static struct pmk_view *new_view(struct pmk_arena *arena)
{
    return pmk_copy(arena, &fresh, sizeof fresh);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct topdown_view self = fresh;
    self.measure = pmk_measure_new(cli, &self.view);
    if (!pmk_measure_parse(self.measure, PMK_ALL_OPTIONS & ~PMK_LAYOUT_OPTIONS, error))
        return false;
    if (self.wants_drill)
        return run_drill(&self, error);
    self.view.shows_regions = true;
    struct pmk_query *query;
    return pmk_measure_query(self.measure, &query, error) &&
           pmk_measure_run(self.measure, query, error);
}

const struct pmk_command pmk_command_topdown = {
    "topdown",
    "[OPTION]... [[--] COMMAND [ARGUMENT]...]",
    "Show where the cycles go, and what to look at next",
    20,
    run,
    new_view};
