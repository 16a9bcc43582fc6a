/* Finds the command that was asked for and runs it. */
#include "base/strings.h"
#include "base/suggest.h"
#include "cli/cli.h"
#include "cli/privileges.h"
#include "config.h"

#include <signal.h>
#include <stdio.h>

#define PMK_COMMAND(name) extern const struct pmk_command pmk_command_##name;
#include "commands.inc"
#undef PMK_COMMAND

static const struct pmk_command *const commands[] = {
#define PMK_COMMAND(name) &pmk_command_##name,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
    nullptr,
};

/* How many of the words spell the command's name: 0 if they do not. */
static size_t words_matched(const struct pmk_command *command, char **words)
{
    const char *name = command->name;
    for (size_t count = 0; words[count]; count++) {
        size_t length = strcspn(name, " ");
        if (strlen(words[count]) != length || strncmp(name, words[count], length) != 0)
            return 0;
        if (!name[length])
            return count + 1;
        name += length + 1;
    }
    return 0;
}

static int compare_ranks(const void *a, const void *b)
{
    return (*(const struct pmk_command *const *)a)->rank -
           (*(const struct pmk_command *const *)b)->rank;
}

/* Lists the commands whose names begin with the prefix. False if there is none. */
static bool add_overview(struct pmk_text *text, const char *prefix)
{
    PMK_LIST(const struct pmk_command *) listed = {};
    for (const struct pmk_command *const *command = commands; *command; command++)
        if (pmk_starts_with((*command)->name, prefix))
            *pmk_push(text->arena, &listed) = *command;
    pmk_sort(listed, compare_ranks);
    pmk_text_printf(text, "Usage: pmukit %sCOMMAND [OPTION]...\n\nCommands:\n", prefix);
    PMK_EACH (command, listed)
        pmk_text_printf(text, "  %-17s%s\n", (*command)->name + strlen(prefix),
                        (*command)->summary);
    pmk_text_printf(text, "\n'pmukit %sCOMMAND --help' lists a command's options.\n", prefix);
    return listed.count > 0;
}

static bool asks_for_help(const char *word)
{
    return pmk_equal(word, "--help") || pmk_equal(word, "-h") || pmk_equal(word, "help");
}

static bool run_without_command(struct pmk_cli *cli, char **words, struct pmk_error *error)
{
    struct pmk_text text = {cli->arena};
    if (pmk_equal(words[0], "--version") || pmk_equal(words[0], "version")) {
        pmk_text_add(&text, "pmukit " PMK_VERSION "\n");
        return pmk_cli_print(&text, error);
    }
    const char *prefix = "";
    if (words[0] && add_overview(&text, pmk_format(cli->arena, "%s ", words[0])))
        prefix = pmk_format(cli->arena, "%s ", *words++);
    if (!words[0] || asks_for_help(words[0])) {
        text.length = 0;
        add_overview(&text, prefix);
        cli->status = words[0] ? 0 : PMK_EXIT_USAGE;
        return pmk_cli_print(&text, error);
    }
    struct pmk_suggester suggester = {.typed = pmk_format(cli->arena, "%s%s", prefix, words[0])};
    for (const struct pmk_command *const *command = commands; *command; command++)
        pmk_suggester_offer(&suggester, (*command)->name);
    return pmk_fail_usage(cli, error, "unknown command '%s'%s", suggester.typed,
                          suggester.count ? pmk_suggester_hint(cli->arena, &suggester)
                                          : "; see 'pmukit --help'");
}

static bool dispatch(struct pmk_cli *cli, struct pmk_error *error)
{
    char **words = cli->command_line + 1;
    bool help = asks_for_help(words[0]);
    for (const struct pmk_command *const *command = commands; *command; command++) {
        size_t matched = words_matched(*command, words + help);
        if (matched) {
            static char help_option[] = "--help", *help_words[] = {help_option, nullptr};
            cli->command = *command;
            cli->arguments = help ? help_words : words + matched;
            return cli->command->run(cli, error);
        }
    }
    return run_without_command(cli, words, error);
}

static bool run(void *context, struct pmk_error *error)
{
    struct pmk_cli *cli = context;
    cli->arena = pmk_arena_new(nullptr);
    if (dispatch(cli, error))
        return true;
    if (error->message[0])
        pmk_cli_tell(cli, error->message);
    if (error->code && !cli->status)
        cli->status = PMK_EXIT_FAILURE;
    return true;
}

/* A shell leaves its loop or script only if the program that Ctrl-C hit has died of it. */
static void die_of_interrupt(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

int main(int count, char **words)
{
    struct pmk_cli cli = {.command_line = words};
    struct pmk_error error = {};
    if (count < 1)
        return PMK_EXIT_USAGE;
    if (!pmk_privileges_settle(words[count - 1], &error) || !pmk_guard(run, &cli, &error)) {
        fprintf(stderr, "pmukit: %s\n", error.message);
        cli.status = PMK_EXIT_FAILURE;
    }
    pmk_arena_free(cli.arena);
    if (cli.interrupted && cli.status == 128 + SIGINT)
        die_of_interrupt();
    return cli.status;
}
