/* Plays a recording, at the pace at which it was made or at that of -I. */
#include "record/replay.h"
#include "base/strings.h"
#include "cli/top/top.h"

#include <poll.h>
#include <unistd.h>

struct player {
    struct pmk_top *top;
    struct pmk_recording *recording;
    struct pmk_replay *replay;
    uint64_t position; /* the end of the interval on show */
    bool at_end;
};

static bool ask(struct player *player, struct pmk_query *query, struct pmk_error *error)
{
    struct pmk_top *top = player->top;
    top->traffic = nullptr;
    if (!pmk_top_is_board(top))
        return pmk_top_ask(top, top->page, query, error);
    return pmk_recording_ask(player->recording, query, error) &&
           pmk_measure_ask(top->measure, query, error);
}

/* A result holds only until the next is fetched, and the last one must stay on show. */
static bool advance(struct player *player, struct pmk_result *kept, struct pmk_error *error)
{
    const struct pmk_result *result;
    if (!pmk_replay_next(player->replay, &result, error))
        return false;
    player->at_end = !result || result->region;
    if (player->at_end)
        return true;
    typeof(kept->rows) room = kept->rows;
    *kept = *result;
    kept->rows = room;
    kept->rows.count = 0;
    PMK_EACH (row, result->rows)
        *pmk_push(player->top->arena, &kept->rows) = *row;
    pmk_top_show(player->top, kept);
    return true;
}

/* Starts early enough to fill the sparklines. */
static bool seek(struct player *player, struct pmk_result **kept, struct pmk_error *error)
{
    struct pmk_top *top = player->top;
    uint64_t interval = player->recording->occasion.period;
    uint64_t history = PMK_HISTORY_LENGTH * interval;
    pmk_top_turn_page(top);
    *kept = pmk_new(top->arena, struct pmk_result);
    struct pmk_query *query = pmk_recording_query(top->arena, player->recording);
    const struct pmk_replay_options options = {
        pmk_top_aggregation(top), interval,
        player->position > history ? player->position - history : 0};
    if (!ask(player, query, error) ||
        !pmk_replay_open(top->arena, player->recording, query, &options, &player->replay, error))
        return false;
    do {
        if (!advance(player, *kept, error))
            return false;
    } while (!player->at_end && (*kept)->end + (interval / 2) < player->position);
    return true;
}

static void take_step(struct player *player)
{
    struct pmk_top *top = player->top;
    uint64_t distance = (uint64_t)abs(top->step) * player->recording->occasion.period;
    player->position = top->step > 0                 ? player->position + distance
                       : player->position > distance ? player->position - distance
                                                     : 0;
    top->step = 0;
    top->changed = top->paused = true;
}

bool pmk_top_replay(struct pmk_top *top, const char *path, struct pmk_error *error)
{
    struct pmk_cli *cli = top->measure->cli;
    struct player player = {top};
    struct pmk_result *kept;
    if (!pmk_recording_open(cli->arena, path, &player.recording, error))
        return false;
    const struct pmk_occasion *occasion = &player.recording->occasion;
    uint64_t pace = (uint64_t)top->measure->when.interval * PMK_MILLISECOND;
    pace = pace ? pace : occasion->period;
    top->has_cpus = player.recording->cpus.count;
    if (!top->has_cpus)
        top->levels[PMK_TOP_CPUS] = occasion->aggregation.level;
    if (!seek(&player, &kept, error) || !pmk_screen_open(cli->arena, &top->screen, error))
        return false;
    const char *ended = pmk_format(cli->arena, "end of %s", path);
    for (uint64_t due = pmk_now() + pace; !top->quit;) {
        player.position = top->result ? top->result->end : player.position;
        top->subject = player.at_end ? ended : path;
        pmk_top_draw(top);
        bool plays = pace && !top->paused && !player.at_end && !top->message;
        uint64_t now = pmk_now();
        int key =
            pmk_screen_key(&top->screen, !plays      ? -1
                                         : due > now ? (int)((due - now) / PMK_MILLISECOND) + 1
                                                     : 0);
        top->quit = poll(&(struct pollfd){STDIN_FILENO}, 1, 0) > 0; /* the terminal has hung up */
        pmk_top_press(top, key);
        if (top->step)
            take_step(&player);
        bool well = true;
        if (top->changed) {
            well = seek(&player, &kept, error);
        } else if (plays && pmk_now() >= due) {
            well = advance(&player, kept, error);
            due = pmk_now() + pace;
        }
        if (!well)
            top->message = pmk_string(top->arena, error->message);
    }
    cli->status = 0;
    return true;
}
