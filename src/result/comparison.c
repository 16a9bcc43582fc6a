#include "result/comparison.h"

#include "base/strings.h"
#include "result/mapping.h"
#include "result/rate.h"
#include "result/row_key.h"

/* One row on one side. */
struct series {
    struct pmk_moments numbers;
    struct pmk_value worst; /* quality and coverage of the runs that had a number */
    const char *lack;       /* why a run had none */
    const char *caveat;
    const char *privilege, *formula;
    bool privileges_differ, formulas_differ;
    size_t offered;
    size_t last_result;
};

struct subject {
    size_t section; /* 0 for the whole run, then the regions */
    const char *region;
    struct pmk_row row;
    double step;
    struct series *sides;
};

struct pmk_comparison {
    struct pmk_arena *arena;
    size_t sides, results;
    PMK_LIST(struct subject) subjects;
    struct pmk_map subject_of, section_of;
    struct pmk_text key;
};

struct pmk_comparison *pmk_comparison_new(struct pmk_arena *arena, size_t sides)
{
    struct pmk_comparison *comparison = pmk_new(arena, struct pmk_comparison);
    *comparison = (struct pmk_comparison){arena, sides, .subject_of = {arena},
                                          .section_of = {arena}, .key = {arena}};
    return comparison;
}

const char *pmk_finding_name(enum pmk_finding finding)
{
    static const char names[][24] = {"no clear difference", "higher", "lower",
                                     "too few runs to tell", "not comparable"};
    return names[finding];
}

static struct subject *subject_of(struct pmk_comparison *comparison,
                                  const struct pmk_result *result, const struct pmk_row *row)
{
    struct pmk_arena *arena = comparison->arena;
    bool is_new;
    pmk_row_key(&comparison->key, result, row);
    struct pmk_map_entry *entry = pmk_map_put(&comparison->subject_of, comparison->key.bytes,
                                              comparison->key.length, &is_new);
    if (!is_new)
        return &comparison->subjects.items[entry->index];
    entry->index = comparison->subjects.count;
    struct subject *subject = pmk_push(arena, &comparison->subjects);
    *subject = (struct subject){.row = pmk_row_keep(arena, row),
                                .step = row->is_count,
                                .sides = pmk_array(arena, struct series, comparison->sides)};
    if (result->region) {
        subject->region = pmk_string(arena, result->region);
        entry =
            pmk_map_put(&comparison->section_of, result->region, strlen(result->region), &is_new);
        subject->section = entry->index = is_new ? comparison->section_of.count : entry->index;
    }
    return subject;
}

static void add_row(struct pmk_comparison *comparison, size_t side, const struct pmk_result *result,
                    const struct pmk_row *row)
{
    struct series *series = &subject_of(comparison, result, row)->sides[side];
    if (series->last_result == comparison->results) /* the same event was asked for twice */
        return;
    series->last_result = comparison->results;
    series->offered++;
    const struct pmk_value *value = &row->value;
    if (value->quality == PMUKIT_UNAVAILABLE) {
        series->lack = series->lack ? series->lack : pmk_string(comparison->arena, value->reason);
        return;
    }
    PMK_SCRATCH(scratch, comparison->arena);
    if (!series->numbers.count) {
        series->privilege = pmk_row_privilege(result, row);
        series->formula = pmk_row_formula(comparison->arena, row);
    }
    series->privileges_differ |= !pmk_equal(series->privilege, pmk_row_privilege(result, row));
    series->formulas_differ |= !pmk_equal(series->formula, pmk_row_formula(scratch, row));
    if (!series->numbers.count || value->coverage < series->worst.coverage)
        series->worst.coverage = value->coverage;
    if (value->quality > series->worst.quality) {
        series->worst.quality = value->quality;
        series->worst.reason =
            value->reason ? pmk_string(comparison->arena, value->reason) : nullptr;
    }
    if (row->caveat && !series->caveat)
        series->caveat = pmk_string(comparison->arena, row->caveat);
    pmk_moments_add(&series->numbers, value->number);
}

void pmk_comparison_add(struct pmk_comparison *comparison, size_t side,
                        const struct pmk_result *result)
{
    static const struct pmk_event clock = {"duration_time", "duration_time", "ns", 1,
                                           PMK_DURATION_TIME};
    static const struct pmk_scope all = {PMK_LEVEL_MACHINE, "all"};
    comparison->results++;
    const struct pmk_scope *scope = &all;
    PMK_EACH (row, result->rows) {
        if (row->shown)
            add_row(comparison, side, result, row);
        if (result->region && row->scope->level == PMK_LEVEL_THREAD)
            scope = row->scope;
    }
    if (result->duration)
        add_row(comparison, side, result,
                &(struct pmk_row){clock.name, clock.unit, scope, .event = &clock,
                                  .value = pmk_exact((double)result->duration), .is_count = true,
                                  .shown = true});
}

void pmk_comparison_add_stretch(struct pmk_comparison *comparison, size_t side,
                                const struct pmk_result *result)
{
    PMK_SCRATCH(scratch, comparison->arena);
    comparison->results++;
    PMK_EACH (original, result->rows) {
        struct pmk_row row = *original;
        if (!row.shown || (row.event && row.event->clock == PMK_DURATION_TIME))
            continue;
        row.value = pmk_row_rate(original, result);
        row.unit = pmk_row_rate_unit(scratch, original);
        row.is_count = false;
        add_row(comparison, side, result, &row);
    }
}

static const char *lack_of(struct pmk_arena *arena, const struct series *series, size_t side)
{
    if (series->numbers.count)
        return nullptr;
    return series->lack ? series->lack
                        : pmk_format(arena, "%c does not have it", (char)('A' + side));
}

static struct pmk_contrast contrast_of(struct pmk_arena *arena, const struct subject *subject,
                                       size_t side)
{
    const struct series *baseline = &subject->sides[0], *other = &subject->sides[side];
    struct pmk_contrast contrast = {
        side, subject->region, subject->row, baseline->numbers, other->numbers, {NAN, NAN, NAN}};
    struct pmk_row *row = &contrast.row;
    row->is_count = row->has_threshold = row->over_threshold = false;
    row->caveat = pmk_join_caveats(arena, baseline->caveat, other->caveat);
    const char *lack = lack_of(arena, baseline, 0);
    lack = lack ? lack : lack_of(arena, other, side);
    if (!lack && (baseline->privileges_differ || other->privileges_differ ||
                  !pmk_equal(baseline->privilege, other->privilege)))
        lack = PMK_PRIVILEGES_DIFFER;
    if (!lack && (baseline->formulas_differ || other->formulas_differ ||
                  !pmk_equal(baseline->formula, other->formula)))
        row->caveat = pmk_join_caveats(arena, row->caveat,
                                       "its formula is not the same in all of these runs");
    row->value = baseline->worst.quality > other->worst.quality ? baseline->worst : other->worst;
    row->value.number = other->numbers.mean;
    row->value.margin = NAN;
    row->value.coverage = baseline->worst.coverage < other->worst.coverage
                              ? baseline->worst.coverage
                              : other->worst.coverage;
    if (lack)
        row->value = pmk_unavailable(lack);
    else if (baseline->lack || other->lack)
        row->caveat = pmk_join_caveats(arena, row->caveat, "some runs had no value for it");
    if (row->value.quality >= PMUKIT_IMPOSSIBLE)
        contrast.finding = PMK_NOT_COMPARABLE;
    return contrast;
}

/* What never varies cannot seem to differ by chance. */
static bool could_mislead(const struct pmk_contrast *contrast)
{
    return contrast->finding != PMK_NOT_COMPARABLE &&
           contrast->baseline.squares + contrast->runs.squares > 0;
}

static void judge(struct pmk_contrast *contrast, double step, double confidence)
{
    contrast->difference =
        pmk_difference_of(&contrast->baseline, &contrast->runs, step, confidence);
    if (!contrast->difference.is_tested)
        contrast->finding = PMK_TOO_FEW_RUNS;
    else if (contrast->difference.is_clear)
        contrast->finding = contrast->runs.mean > contrast->baseline.mean ? PMK_HIGHER : PMK_LOWER;
}

static int compare_subjects(const void *left, const void *right)
{
    const struct subject *a = *(const struct subject *const *)left;
    const struct subject *b = *(const struct subject *const *)right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    return (a > b) - (a < b);
}

struct pmk_contrasts pmk_comparison_finish(struct pmk_comparison *comparison)
{
    struct pmk_arena *arena = comparison->arena;
    PMK_LIST(const struct subject *) order = {};
    PMK_EACH (subject, comparison->subjects)
        *pmk_push(arena, &order) = subject;
    pmk_sort(order, compare_subjects);
    struct pmk_contrasts all = {};
    PMK_LIST(double) steps = {};
    size_t tests = 0;
    for (size_t side = 1; side < comparison->sides; side++)
        PMK_EACH (subject, order) {
            if (!(*subject)->sides[0].offered && !(*subject)->sides[side].offered)
                continue;
            *pmk_push(arena, &all) = contrast_of(arena, *subject, side);
            *pmk_push(arena, &steps) = (*subject)->step;
            tests += could_mislead(&all.items[all.count - 1]);
        }
    all.confidence = pmk_confidence_for(tests);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].finding != PMK_NOT_COMPARABLE)
            judge(&all.items[i], steps.items[i], all.confidence);
    return all;
}
