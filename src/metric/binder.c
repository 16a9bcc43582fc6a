#include "metric/binder.h"

#include "base/strings.h"

struct pmk_binder *pmk_binder_new(struct pmk_query *query)
{
    struct pmk_resolver *resolver = &query->resolver;
    struct pmk_arena *arena = resolver->arena;
    struct pmk_binder *binder = pmk_new(arena, struct pmk_binder);
    *binder = (struct pmk_binder){.query = query,
                                  .graph = {arena, {arena}},
                                  .corrector = pmk_corrector_new(resolver),
                                  .define_numbers = {arena, .any_case = true},
                                  .metrics = {arena, .any_case = true},
                                  .events = {arena},
                                  .literals = {arena, .any_case = true},
                                  .key = {arena}};
    pmk_pmus cores = pmk_machine_core_pmus(resolver->machine);
    if (cores.count > 1)
        PMK_EACH (core, cores)
            if (!resolver->only_pmu || pmk_ends_with((*core)->name, resolver->only_pmu))
                *pmk_push(arena, &binder->kinds) = (*core)->name;
    return binder;
}

struct pmk_map_entry *pmk_binder_entry(struct pmk_binder *binder, struct pmk_map *map,
                                       const char *name, struct pmk_setting setting)
{
    struct pmk_text *key = &binder->key;
    key->length = 0;
    pmk_text_add_unsigned(key, setting.defines);
    pmk_text_add_char(key, ' ');
    pmk_text_add_unsigned(key, (uint64_t)setting.instance);
    pmk_text_add(key, setting.kind ? setting.kind : "");
    pmk_text_add_char(key, ' ');
    pmk_text_add(key, name);
    return pmk_map_put(map, key->bytes, key->length, nullptr);
}

const char *pmk_binder_kind_of(const struct pmk_binder *binder, const struct pmk_metric_def *def)
{
    PMK_EACH (kind, binder->kinds)
        if (pmk_equal(*kind, def->pmu))
            return *kind;
    return nullptr;
}

size_t pmk_binder_define_number(const struct pmk_binder *binder, const char *name)
{
    const struct pmk_map_entry *entry = pmk_map_find(&binder->define_numbers, name, strlen(name));
    return entry ? entry->index : 0;
}

static struct pmk_node *fault(struct pmk_binder *binder, const struct pmk_metric_def *def,
                              const char *what)
{
    const char *reason = pmk_format(binder->graph.arena, "%s: %s", def->name, what);
    return pmk_node_gap(&binder->graph, (struct pmk_gap){reason, .is_fault = true}, 0);
}

/* The definition for this kind of core, or else one that is not for any. */
static const struct pmk_metric_def *choose(const struct pmk_binder *binder, pmk_metric_defs defs,
                                           const char *kind)
{
    const struct pmk_metric_def *general = nullptr;
    PMK_EACH (def, defs) {
        if (kind && pmk_equal((*def)->pmu, kind))
            return *def;
        if (!(*def)->pmu || (!general && !binder->kinds.count))
            general = *def;
    }
    return general;
}

static struct pmk_node *bind_name(struct pmk_binder *binder, const char *name,
                                  struct pmk_setting setting)
{
    size_t number = setting.defines ? pmk_binder_define_number(binder, name) : 0;
    if (number && number <= setting.defines)
        return pmk_bind_metric(binder, binder->defines.items[number - 1], setting);

    pmk_metric_defs defs = pmk_definitions_metrics(binder->query->resolver.definitions, name);
    const struct pmk_metric_def *def = choose(binder, defs, setting.kind);
    /* Where an event has the name too, the metric is meant only by its exact spelling. */
    if (!defs.count || def == binder->current || !pmk_equal(defs.items[0]->name, name)) {
        struct pmk_node *event = pmk_bind_event(binder, name, setting);
        if (!defs.count || !event->gap || !event->gap->name)
            return event;
    }
    if (def)
        return pmk_bind_metric(binder, def, setting);
    const char *reason = pmk_format(binder->graph.arena, "needs %s, which is defined only for %s",
                                    name, defs.items[0]->pmu);
    return pmk_node_gap(&binder->graph, (struct pmk_gap){reason}, PMK_ON_KIND);
}

/* source_count and seconds_counted: about the one event that is named, or a sum over several. */
static struct pmk_node *bind_fact(struct pmk_binder *binder, enum pmk_operation operation,
                                  struct pmk_node *event)
{
    if (event->gap || !(event->depends & PMK_ON_COUNTS))
        return event;
    if (!event->event)
        return pmk_node_join(&binder->graph, PMK_ADD,
                             bind_fact(binder, operation, event->operands[0]),
                             bind_fact(binder, operation, event->operands[1]), nullptr);
    struct pmk_node *fact = pmk_copy(binder->graph.arena, event, sizeof *event);
    fact->formula.operation = operation;
    fact->if_zero = "division by zero: nothing was counted";
    return fact;
}

/* 1 or 0 if it can be known before anything is counted; otherwise -1. In a condition, the #num_
 * literals mean the whole machine, so that every row takes the same branch. */
static int settled_truth(struct pmk_binder *binder, struct pmk_node *node)
{
    if (node->depends & PMK_ON_COUNTS)
        return -1;
    if (node->formula.operation == PMK_NUMBER && !isnan(node->formula.number))
        return node->formula.number != 0;
    pmk_nodes order = pmk_node_order(&binder->graph, node);
    if (!order.count)
        return -1;
    struct pmk_extent extent = {};
    if (node->depends & PMK_ON_EXTENT)
        extent = pmk_machine_extent(binder->query->resolver.machine);
    struct pmk_value value =
        pmk_program_run(pmk_program_make(binder->graph.arena, order, nullptr), nullptr, &extent);
    return value.quality == PMUKIT_EXACT ? value.number != 0 : -1;
}

static struct pmk_node *bind(struct pmk_binder *binder, const struct pmk_formula *formula,
                             struct pmk_setting setting);

static struct pmk_node *bind_operation(struct pmk_binder *binder, const struct pmk_formula *formula,
                                       struct pmk_setting setting)
{
    enum pmk_operation operation = formula->operation;
    struct pmk_node *operands[3] = {bind(binder, formula->operands[0], setting)};
    if (operation == PMK_IF || operation == PMK_OR || operation == PMK_AND) {
        int truth = settled_truth(binder, operands[0]);
        if (truth >= 0 && operation == PMK_IF)
            return bind(binder, formula->operands[truth ? 1 : 2], setting);
        if (truth == (operation == PMK_OR))
            return pmk_node_number(&binder->graph, truth);
    }
    for (size_t i = 1; i < PMK_COUNT(operands) && formula->operands[i]; i++)
        operands[i] = bind(binder, formula->operands[i], setting);
    /* Intel caps a sampled latency at the fixed cost that it uses for cores without them. */
    if (operation == PMK_MIN && !operands[0]->operands[0] && operands[0]->gap &&
        operands[0]->gap->is_latency && operands[1])
        return pmk_node_remark(
            &binder->graph, operands[1],
            (struct pmk_remark){"uses the vendor's upper bound for a latency that takes sampling"});
    return pmk_node_join(&binder->graph, operation, operands[0], operands[1], operands[2]);
}

static struct pmk_node *bind_leaf(struct pmk_binder *binder, const struct pmk_formula *formula,
                                  struct pmk_setting setting)
{
    const char *name = formula->name;
    switch (formula->operation) {
    case PMK_NUMBER:
        return pmk_node_number(&binder->graph, formula->number);
    case PMK_NAME:
        return bind_name(binder, name, setting);
    case PMK_LITERAL: {
        struct pmk_node *literal = pmk_bind_literal(binder, name);
        return literal ? literal
                       : fault(binder, binder->current,
                               pmk_format(binder->graph.arena, "column %u: there is no literal #%s",
                                          formula->column, name));
    }
    case PMK_HAS_EVENT:
        return pmk_node_number(&binder->graph, !pmk_bind_event(binder, name, setting)->gap);
    case PMK_CPU_MATCHES:
        return pmk_node_number(
            &binder->graph, pmk_definitions_cpu_matches(binder->query->resolver.definitions, name));
    default:
        return bind_fact(binder, formula->operation, pmk_bind_event(binder, name, setting));
    }
}

static struct pmk_node *bind(struct pmk_binder *binder, const struct pmk_formula *formula,
                             struct pmk_setting setting)
{
    if (binder->depth >= PMK_MOST_STEPS)
        return fault(binder, binder->current, "metrics are nested too deeply");
    binder->depth++;
    struct pmk_node *node = formula->operands[0] ? bind_operation(binder, formula, setting)
                                                 : bind_leaf(binder, formula, setting);
    binder->depth--;
    return node;
}

/* A --define sees those before it, and a catalog's metric sees none. */
static struct pmk_setting setting_of(const struct pmk_binder *binder,
                                     const struct pmk_metric_def *def, struct pmk_setting setting)
{
    size_t number = pmk_binder_define_number(binder, def->name);
    setting.defines = number && binder->defines.items[number - 1] == def ? number - 1 : 0;
    return setting;
}

static struct pmk_node *bind_definition(struct pmk_binder *binder, const struct pmk_metric_def *def,
                                        struct pmk_setting setting)
{
    const char *lack = pmk_attribute(def->extra, "Unavailable");
    if (lack)
        return pmk_node_gap(&binder->graph, (struct pmk_gap){lack}, 0);
    const struct pmk_formula *formula;
    if (!pmk_formula_parse(binder->graph.arena, def->formula ? def->formula : "", &formula, nullptr,
                           &binder->error))
        return fault(binder, def, binder->error.message);
    struct pmk_remark remark = {.caveat = pmk_attribute(def->extra, "Unconfirmed"),
                                .errata = pmk_attribute(def->extra, "Errata"),
                                .correction =
                                    def->origin != &pmk_command_line
                                        ? pmk_corrector_apply(binder->corrector, def, &formula)
                                        : nullptr};
    const struct pmk_metric_def *outer = binder->current;
    binder->current = def;
    struct pmk_node *node = bind(binder, formula, setting);
    binder->current = outer;
    const char *caveat = pmk_attribute(def->extra, "Caveat");
    if (caveat)
        node = pmk_node_remark(&binder->graph, node, (struct pmk_remark){caveat});
    if (remark.caveat || remark.errata || remark.correction)
        node = pmk_node_remark(&binder->graph, node, remark);
    return node;
}

/* One definition's node, among those of the same name and setting. */
struct bound {
    const struct pmk_metric_def *def;
    struct pmk_node *node; /* null while it is being bound */
    struct bound *next;
};

struct pmk_node *pmk_bind_metric(struct pmk_binder *binder, const struct pmk_metric_def *def,
                                 struct pmk_setting setting)
{
    setting = setting_of(binder, def, setting);
    struct pmk_map_entry *entry = pmk_binder_entry(binder, &binder->metrics, def->name, setting);
    for (const struct bound *bound = entry->pointer; bound; bound = bound->next)
        if (bound->def->origin == def->origin && pmk_equal(bound->def->formula, def->formula))
            return bound->node ? bound->node : fault(binder, def, "it is defined through itself");
    struct bound *bound = pmk_new(binder->graph.arena, struct bound);
    *bound = (struct bound){def, .next = entry->pointer};
    entry->pointer = bound;
    return bound->node = bind_definition(binder, def, setting);
}

struct pmk_node *pmk_bind_threshold(struct pmk_binder *binder, const struct pmk_metric_def *def,
                                    struct pmk_setting setting)
{
    const struct pmk_formula *formula;
    if (!pmk_formula_parse(binder->graph.arena, def->threshold, &formula, nullptr, &binder->error))
        return fault(binder, def, binder->error.message);
    /* A copy, as the threshold names its own metric and does not mean an event by that. */
    struct pmk_metric_def owner = *def;
    binder->current = &owner;
    struct pmk_node *node = bind(binder, formula, setting_of(binder, def, setting));
    binder->current = nullptr;
    return node;
}
