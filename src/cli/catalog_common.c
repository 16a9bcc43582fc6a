#include "cli/catalog_common.h"

#include "base/escape.h"
#include "base/strings.h"
#include "vendor/sources.h"

static bool take_format(struct pmk_cli *, void *state, const struct pmk_option *, const char *value,
                        struct pmk_error *error)
{
    bool *json = state;
    *json = pmk_equal_any_case(value, "json");
    if (!*json && !pmk_equal_any_case(value, "table"))
        return pmk_fail(error, EINVAL, "'%s' is not one of table and json", value);
    return true;
}

const struct pmk_option pmk_catalog_format_options[] = {
    {0, "format", "FORMAT", "table, or json with one object a line", PMK_OPTION_CALL,
     .take = take_format},
    {},
};

bool pmk_catalog_read_paths(struct pmk_tree *tree, char *const *paths, struct pmk_error *error)
{
    for (; *paths; paths++)
        if (!pmk_tree_add_path(tree, *paths, error))
            return false;
    pmk_tree_compile(tree);
    return true;
}

void pmk_text_add_member(struct pmk_text *text, const char *key, const char *value)
{
    pmk_text_add_char(text, ',');
    pmk_text_add_json(text, key);
    pmk_text_add_char(text, ':');
    if (value)
        pmk_text_add_json(text, value);
    else
        pmk_text_add(text, "null");
}

void pmk_text_add_line(struct pmk_text *text, const char *format, ...)
{
    PMK_SCRATCH(scratch, text->arena);
    struct pmk_text line = {scratch};
    va_list arguments;
    va_start(arguments);
    pmk_text_vprintf(&line, format, arguments);
    va_end(arguments);
    pmk_text_add_printable(text, pmk_text_string(&line));
    pmk_text_add_char(text, '\n');
}

const char *pmk_counted(struct pmk_arena *arena, size_t count, const char *noun)
{
    return pmk_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void pmk_text_add_finding(struct pmk_text *text, const struct pmk_finding *finding)
{
    pmk_text_add_line(text, "%s; %s [%s%s]", pmk_problem_message(text->arena, &finding->problem),
                      finding->suggestion, finding->kind,
                      finding->corrected ? ", which pmukit corrects" : "");
}
