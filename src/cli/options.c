#include "cli/options.h"

#include "base/strings.h"
#include "base/suggest.h"

#include <getopt.h>

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 30, HELP_WIDTH = 100 };

struct known {
    const struct pmk_option *option;
    const struct pmk_option_set *set;
};

struct parser {
    struct pmk_cli *cli;
    PMK_LIST(struct known) known;
    struct option *long_options;
    struct pmk_text letters;
};

static int argument_rule(const struct pmk_option *option)
{
    if (!option->argument)
        return no_argument;
    return option->argument[0] == '[' ? optional_argument : required_argument;
}

static bool is_overridden(const struct parser *parser, const struct pmk_option_set *set,
                          const struct pmk_option *option)
{
    for (size_t i = 0; i < parser->known.count && parser->known.items[i].set != set; i++) {
        const char *earlier = parser->known.items[i].option->name;
        if (*earlier == *option->name && pmk_equal(earlier, option->name))
            return true;
    }
    return false;
}

static void prepare(struct parser *parser, const struct pmk_option_set *sets)
{
    struct pmk_arena *arena = parser->cli->arena;
    for (const struct pmk_option_set *set = sets; set->options; set++)
        for (const struct pmk_option *option = set->options; option->name; option++)
            if (!is_overridden(parser, set, option))
                *pmk_push(arena, &parser->known) = (struct known){option, set};

    struct option *next = parser->long_options =
        pmk_array(arena, struct option, parser->known.count + 2);
    PMK_EACH (known, parser->known) {
        int rule = argument_rule(known->option);
        int code = FIRST_LONG_CODE + (int)(known - parser->known.items);
        *next++ = (struct option){known->option->name, rule, nullptr, code};
        if (known->option->letter) {
            pmk_text_add_char(&parser->letters, known->option->letter);
            pmk_text_repeat(&parser->letters, ':', (size_t)rule);
        }
    }
    *next = (struct option){"help", no_argument, nullptr, 'h'};
}

static const struct known *find(const struct parser *parser, int code)
{
    PMK_EACH (known, parser->known)
        if (code && (code == known->option->letter ||
                     code == FIRST_LONG_CODE + (known - parser->known.items)))
            return known;
    return nullptr;
}

static void add_help_line(struct pmk_text *text, const struct pmk_option *option)
{
    size_t start = text->length;
    if (option->letter)
        pmk_text_printf(text, "  -%c, --%s", option->letter, option->name);
    else
        pmk_text_printf(text, "      --%s", option->name);
    if (option->argument)
        pmk_text_printf(text, "%s%s", option->argument[0] == '[' ? "" : " ", option->argument);
    pmk_strings words = pmk_split(text->arena, option->help, " ");
    PMK_EACH (word, words) {
        size_t column = text->length - start;
        if (word == words.items ? column >= HELP_COLUMN : column + strlen(*word) >= HELP_WIDTH) {
            pmk_text_add_char(text, '\n');
            start = text->length;
            column = 0;
        }
        pmk_text_repeat(text, ' ', column < HELP_COLUMN ? HELP_COLUMN + 1 - column : 1);
        pmk_text_add(text, *word);
    }
    pmk_text_add_char(text, '\n');
}

static bool show_help(const struct parser *parser, struct pmk_error *error)
{
    const struct pmk_command *command = parser->cli->command;
    struct pmk_text text = {parser->cli->arena};
    pmk_text_printf(&text, "Usage: pmukit %s %s\n%s.\n", command->name, command->operands,
                    command->summary);
    const char *title = nullptr;
    PMK_EACH (known, parser->known) {
        if (!known->option->help || known->option->kind == PMK_OPTION_REFUSED)
            continue;
        if (!pmk_equal(title, known->set->title))
            pmk_text_printf(&text, "\n%s:\n", title = known->set->title);
        add_help_line(&text, known->option);
    }
    if (pmk_cli_print(&text, error))
        *error = (struct pmk_error){};
    return false;
}

static bool take_number(const struct pmk_option *option, const char *value, long *number,
                        struct pmk_error *error)
{
    char *end;
    errno = 0;
    *number = strtol(value, &end, 10);
    if (errno || end == value || *end || *number < option->least || *number > option->most)
        return pmk_fail(error, EINVAL, "'%s' is not a whole number from %ld to %ld", value,
                        option->least, option->most);
    return true;
}

static bool take(struct pmk_cli *cli, const struct known *known, const char *value,
                 struct pmk_error *error)
{
    const struct pmk_option *option = known->option;
    if (option->kind == PMK_OPTION_REFUSED)
        return pmk_fail(error, ENOTSUP, "%s", option->help);
    if (option->kind == PMK_OPTION_CALL)
        return option->take(cli, known->set->state, option, value, error);
    void *field = (char *)known->set->state + option->offset;
    switch (option->kind) {
    case PMK_OPTION_REPEATED:
        ++*(int *)field;
        return true;
    case PMK_OPTION_STRING:
        *(const char **)field = value ? value : "";
        return true;
    case PMK_OPTION_STRINGS:
        *pmk_push(cli->arena, (pmk_strings *)field) = value;
        return true;
    case PMK_OPTION_NUMBER:
        return take_number(option, value, field, error);
    default:
        *(bool *)field = option->kind == PMK_OPTION_ON;
        return true;
    }
}

static bool explain_bad_option(const struct parser *parser, const char *word,
                               struct pmk_error *error)
{
    struct pmk_cli *cli = parser->cli;
    const struct known *meant = find(parser, optopt);
    if (meant && meant->option->argument)
        return pmk_fail(error, EINVAL, "--%s needs %s", meant->option->name,
                        meant->option->argument);
    if (meant)
        return pmk_fail(error, EINVAL, "--%s takes no value", meant->option->name);
    if (optopt)
        return pmk_fail(error, EINVAL, "unknown option -%c; see 'pmukit %s --help'", optopt,
                        cli->command->name);
    struct pmk_suggester suggester = {.typed = pmk_substring(cli->arena, word, strcspn(word, "="))};
    bool ambiguous = false;
    PMK_EACH (known, parser->known) {
        const char *name = pmk_format(cli->arena, "--%s", known->option->name);
        ambiguous |= pmk_starts_with(name, suggester.typed);
        pmk_suggester_offer(&suggester, name);
    }
    return pmk_fail(
        error, EINVAL, "%s option %s%s", ambiguous ? "ambiguous" : "unknown", suggester.typed,
        suggester.count ? pmk_suggester_hint(cli->arena, &suggester)
                        : pmk_format(cli->arena, "; see 'pmukit %s --help'", cli->command->name));
}

bool pmk_options_parse(struct pmk_cli *cli, const struct pmk_option_set *sets,
                       enum pmk_operands operands, struct pmk_error *error)
{
    struct parser parser = {.cli = cli, .letters = {cli->arena}};
    pmk_text_add(&parser.letters, operands == PMK_OPERANDS_ARE_A_COMMAND ? "+:h" : ":h");
    prepare(&parser, sets);

    int count = 1; /* getopt skips one word, and reorders the others: give it a copy */
    while (cli->arguments[count - 1])
        count++;
    char **words = pmk_array(cli->arena, char *, (size_t)count + 1);
    words[0] = cli->command_line[0];
    memcpy(words + 1, cli->arguments, (size_t)count * sizeof *words);
    const char *letters = pmk_text_string(&parser.letters);
    optind = 0;
    for (int code;
         (code = getopt_long(count, words, letters, parser.long_options, nullptr)) >= 0;) {
        if (code == 'h')
            return show_help(&parser, error);
        const struct known *known = find(&parser, code);
        if (known && take(cli, known, optarg, error)) {
            *pmk_push(cli->arena, &cli->given) = (struct pmk_given){known->option, optarg};
            continue;
        }
        cli->status = PMK_EXIT_USAGE;
        return known ? pmk_fail_at(error, "--%s", known->option->name)
                     : explain_bad_option(&parser, words[optind - 1], error);
    }
    cli->arguments = words + optind;
    return true;
}
