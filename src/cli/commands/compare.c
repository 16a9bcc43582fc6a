#include "cli/compare/compare.h"

#include "base/strings.h"
#include "render/compared.h"

#include <limits.h>

enum { USUAL_RUNS = 20, USUAL_WARM_UP = 1 };

#define FIELD(name) offsetof(struct pmk_compare, name)

/* An event's name can have '=' in it. */
static bool take_limit(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                       const char *value, struct pmk_error *error)
{
    const char *sign = strrchr(value, '='), *end = "";
    double percent = sign ? pmk_read_double(sign + 1, &end) : NAN;
    if (!sign || sign == value || end == sign + 1 || (*end && !pmk_equal(end, "%")) ||
        !isfinite(percent) || percent < 0)
        return pmk_fail(error, EINVAL, "'%s' is not a name and a percentage, such as cycles=2.5",
                        value);
    *pmk_push(cli->arena, &((struct pmk_compare *)state)->limits) = (struct pmk_limit){
        pmk_substring(cli->arena, value, (size_t)(sign - value)), percent, option->least};
    return true;
}

static const struct pmk_option options[] = {
    {'r', "repeat", "N", "run each command N times (default 20)", PMK_OPTION_NUMBER, FIELD(runs), 2,
     INT_MAX},
    {0, "warmup", "N", "first run each N times without counting it (default 1)", PMK_OPTION_NUMBER,
     FIELD(warm_up), 0, INT_MAX},
    {0, "show-output", nullptr, "let the commands write to standard output", PMK_OPTION_ON,
     FIELD(show_output)},
    {0, "steady", nullptr, "take stretches of recorded intervals for runs, and compare rates",
     PMK_OPTION_ON, FIELD(steady)},
    {0, "fail-above", "NAME=PERCENT", "exit with 2 if this has clearly risen, by more than so much",
     PMK_OPTION_CALL, .least = true, .take = take_limit},
    {0, "fail-below", "NAME=PERCENT", "the same if it has fallen", PMK_OPTION_CALL,
     .take = take_limit},
    {0, "control", "CHANNEL",
     "compare counts whole runs; measure with stat --record, and compare the files",
     PMK_OPTION_REFUSED},
    {},
};

/* The words between those that divide them; or, if none does, a side for each word. */
static void find_sides(struct pmk_compare *compare, char **words, const char *divider)
{
    struct pmk_arena *arena = compare->cli->arena;
    bool is_divided = false;
    for (char **word = words; *word; word++)
        is_divided |= pmk_equal(*word, divider);
    bool are_commands = pmk_equal(divider, "--");
    for (char **word = words; *word; word++) {
        if (word == words || !is_divided || pmk_equal(*word, divider))
            (void)pmk_push(arena, &compare->sides);
        pmk_strings *side = &compare->sides.items[compare->sides.count - 1];
        if (are_commands && !is_divided) {
            *pmk_push(arena, side) = "/bin/sh";
            *pmk_push(arena, side) = "-c";
        }
        if (!pmk_equal(*word, divider))
            *pmk_push(arena, side) = *word;
    }
    PMK_EACH (side, compare->sides) {
        const char *label =
            are_commands && !is_divided ? side->items[2]
            : are_commands || side->count < 3
                ? pmk_join(arena, *side, " ")
                : pmk_format(arena, "%s and %zu more", side->items[0], side->count - 1);
        *pmk_push(arena, &compare->labels) =
            are_commands ? pmk_format(arena, "'%s'", label) : label;
    }
}

static bool check_sides(struct pmk_compare *compare, struct pmk_error *error)
{
    bool is_well = compare->sides.count >= 2;
    PMK_EACH (side, compare->sides)
        is_well &= side->count > 0;
    if (!is_well)
        return pmk_fail_usage(compare->cli, error,
                              "give two recordings or more, or commands: "
                              "pmukit compare -- COMMAND... -- COMMAND...");
    return compare->sides.count <= PMK_MOST_SIDES ||
           pmk_fail_usage(compare->cli, error,
                          "at most %d can be compared at once (commands of several words need -- "
                          "between them, and sets of recordings need 'vs')",
                          PMK_MOST_SIDES);
}

static bool parse(struct pmk_compare *compare, bool *are_commands, struct pmk_error *error)
{
    struct pmk_cli *cli = compare->cli;
    size_t before = 0;
    while (cli->arguments[before] && !pmk_equal(cli->arguments[before], "--"))
        before++;
    char **commands = cli->arguments[before] ? &cli->arguments[before + 1] : nullptr;
    cli->arguments = pmk_copy(cli->arena, (void *)cli->arguments, (before + 1) * sizeof(char *));
    cli->arguments[before] = nullptr;
    unsigned sets = PMK_ALL_OPTIONS & ~(PMK_INTERVAL_OPTIONS | PMK_LAYOUT_OPTIONS);
    if (!pmk_measure_parse(compare->measure, sets | PMK_OWN_OPERANDS, error))
        return false;
    *are_commands = commands;
    if (commands && *cli->arguments)
        return pmk_fail_usage(cli, error, "give either recordings or commands, but not both");
    if (commands && compare->steady)
        return pmk_fail_usage(cli, error, "--steady is for recordings");
    if (compare->measure->set.aggregation.level == PMK_LEVEL_THREAD)
        return pmk_fail_usage(cli, error,
                              "--per-thread: each run has other threads, so they "
                              "cannot be compared");
    find_sides(compare, commands ? commands : cli->arguments, commands ? "--" : "vs");
    return check_sides(compare, error);
}

static void advise(struct pmk_compare *compare, struct pmk_contrasts contrasts)
{
    PMK_EACH (contrast, contrasts)
        if (contrast->finding == PMK_TOO_FEW_RUNS && !compare->measure->stop)
            pmk_add_once(compare->cli->arena, &compare->notes,
                         "One run cannot show how much runs vary: record with -r 20, give several "
                         "files on each side of 'vs', or use --steady on recorded intervals.");
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_compare *compare = pmk_new(cli->arena, struct pmk_compare);
    *compare =
        (struct pmk_compare){{"Comparing", options, .shows_regions = true,
                              .to_standard_output = true, .renderer = pmk_view_prints_nothing},
                             cli,
                             pmk_measure_new(cli, &compare->view),
                             USUAL_RUNS,
                             USUAL_WARM_UP};
    struct pmk_measure *measure = compare->measure;
    bool are_commands;
    if (!parse(compare, &are_commands, error))
        return false;
    compare->comparison = pmk_comparison_new(cli->arena, compare->sides.count);
    if (!(are_commands ? pmk_compare_commands : pmk_compare_recordings)(compare, error) ||
        !pmk_measure_open_output(measure, error))
        return false;
    struct pmk_contrasts contrasts = pmk_comparison_finish(compare->comparison);
    advise(compare, contrasts);
    struct pmk_text text = {cli->arena};
    pmk_text_add_compared(&text, &measure->style, compare->labels, contrasts, compare->notes);
    if (measure->stop && !cli->status) /* no limit has been held to */
        cli->status = PMK_EXIT_FAILURE;
    return pmk_measure_print(measure, &text, error) &&
           (measure->stop || pmk_limits_enforce(compare, contrasts, error));
}

const struct pmk_command pmk_command_compare = {
    "compare", "[OPTION]... RECORDING... | [OPTION]... -- COMMAND... -- COMMAND...",
    "Say whether two commands or recordings really differ, and by how much", 90, run};
