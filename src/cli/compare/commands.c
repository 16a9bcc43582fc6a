/* Runs the commands to be compared, by turns. */
#include "base/strings.h"
#include "cli/compare/compare.h"
#include "cli/recorder.h"

#include <fcntl.h>
#include <unistd.h>

struct runner {
    struct pmk_observer observer;
    struct pmk_compare *compare;
    struct pmk_query *query;
    char ***commands;
    struct pmk_observer **recorders;
    size_t side;
};

static bool take_result(struct pmk_observer *observer, const struct pmk_result *result,
                        struct pmk_error *)
{
    const struct runner *runner = (struct runner *)observer;
    const struct pmk_measure *measure = runner->compare->measure;
    if (!measure->stop && !measure->cli->status)
        pmk_comparison_add(runner->compare->comparison, runner->side, result);
    return true;
}

/* Every run must meet the same input, and its output is not to be mixed with the comparison. */
static bool silence_commands(struct pmk_compare *compare, struct pmk_error *error)
{
    if (!pmk_measure_open_output(compare->measure, error) ||
        (!compare->show_output && !pmk_measure_free_standard_output(compare->measure, error)))
        return false;
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return pmk_fail(error, errno, "cannot open /dev/null: %m");
    pmk_arena_own_fd(compare->cli->arena, nothing);
    dup2(nothing, STDIN_FILENO);
    if (!compare->show_output)
        dup2(nothing, STDOUT_FILENO);
    return true;
}

/* FILE.pmukit becomes FILE.A.pmukit. */
static const char *name_for_side(struct pmk_arena *arena, const char *pattern, size_t side)
{
    const char *dot = strrchr(pattern, '.');
    if (!dot || strchr(dot, '/') || dot == pattern || dot[-1] == '/')
        dot = pattern + strlen(pattern);
    return pmk_format(arena, "%.*s.%c%s", (int)(dot - pattern), pattern, (char)('A' + side), dot);
}

static bool prepare(struct runner *runner, struct pmk_error *error)
{
    struct pmk_compare *compare = runner->compare;
    struct pmk_measure *measure = compare->measure;
    struct pmk_arena *arena = compare->cli->arena;
    const char *record = measure->output.record;
    measure->output.record = nullptr;
    runner->commands = pmk_array(arena, char **, compare->sides.count);
    runner->recorders = pmk_array(arena, struct pmk_observer *, compare->sides.count);
    for (size_t side = 0; side < compare->sides.count; side++) {
        pmk_strings words = compare->sides.items[side];
        runner->commands[side] = pmk_array(arena, char *, words.count + 1);
        for (size_t i = 0; i < words.count; i++)
            runner->commands[side][i] = pmk_string(arena, words.items[i]);
        if (record && !pmk_recorder_of_runs(measure, name_for_side(arena, record, side),
                                            &runner->recorders[side], error))
            return false;
    }
    measure->command = runner->commands[0];
    return pmk_measure_query(measure, &runner->query, error) &&
           pmk_limits_check_names(compare, runner->query, error) &&
           silence_commands(compare, error);
}

static bool run_once(struct runner *runner, size_t side, bool counts, struct pmk_error *error)
{
    struct pmk_compare *compare = runner->compare;
    struct pmk_measure *measure = compare->measure;
    struct pmk_arena *arena = compare->cli->arena;
    measure->observers.count = 0;
    if (counts)
        *pmk_push(arena, &measure->observers) = &runner->observer;
    if (counts && runner->recorders[side])
        *pmk_push(arena, &measure->observers) = runner->recorders[side];
    runner->side = side;
    measure->command = runner->commands[side];
    if (!pmk_measure_run(measure, runner->query, error))
        return false;
    int status = compare->cli->status;
    if (measure->stop || !status)
        return true;
    compare->cli->status = PMK_EXIT_FAILURE;
    return pmk_fail(
        error, ECHILD,
        "%s failed with status %d, and a failed run is no measure of it; if that status "
        "is expected, end the command with '|| true'",
        compare->labels.items[side], status);
}

/* Every other round goes backwards, so that neither a drift nor going first favours a side. */
static bool run_rounds(struct runner *runner, struct pmk_error *error)
{
    struct pmk_compare *compare = runner->compare;
    struct pmk_measure *measure = compare->measure;
    size_t sides = compare->sides.count;
    for (long round = -compare->warm_up; round < compare->runs; round++)
        for (size_t turn = 0; turn < sides; turn++) {
            PMK_SCRATCH(scratch, compare->cli->arena);
            pmk_measure_progress(measure, round < 0 ? "warming up"
                                                    : pmk_format(scratch, "round %ld of %ld",
                                                                 round + 1, compare->runs));
            if (!run_once(runner, round % 2 ? sides - 1 - turn : turn, round >= 0, error))
                return false;
            if (measure->stop) {
                pmk_add_once(compare->cli->arena, &compare->notes,
                             pmk_format(compare->cli->arena,
                                        "Stopped early, after %ld of %ld rounds.",
                                        round > 0 ? round : 0, compare->runs));
                return true;
            }
        }
    return true;
}

bool pmk_compare_commands(struct pmk_compare *compare, struct pmk_error *error)
{
    struct runner runner = {{.result = take_result}, compare};
    if (!prepare(&runner, error))
        return false;
    bool well = run_rounds(&runner, error);
    struct pmk_error later;
    for (size_t side = 0; side < compare->sides.count; side++)
        if (runner.recorders[side])
            well &= pmk_recorder_close(runner.recorders[side], well ? error : &later);
    compare->measure->observers.count = 0;
    PMK_EACH (note, runner.query->resolver.notes)
        pmk_add_once(compare->cli->arena, &compare->notes, *note);
    return well;
}
