#include "cli/checkup.h"

#include "base/strings.h"
#include "render/grid.h"
#include "render/sheet.h"

#include <unistd.h>

static const struct {
    const char *word;
    enum pmk_colour colour;
} outcomes[] = {
    [PMK_FINE] = {"ok", PMK_GREEN},
    [PMK_NOTE] = {"note", PMK_DIM},
    [PMK_CANNOT] = {"cannot", PMK_YELLOW},
    [PMK_WRONG] = {"wrong", PMK_RED},
};

static bool take_format(struct pmk_cli *cli, void *state, const struct pmk_option *,
                        const char *value, struct pmk_error *error)
{
    ((struct pmk_checkup *)state)->format = value;
    return pmk_equal(value, "table") || pmk_equal(value, "csv") || pmk_equal(value, "json") ||
           pmk_fail_usage(cli, error, "--format takes table, csv or json, not '%s'", value);
}

const struct pmk_option pmk_checkup_options[] = {
    {0, "format", "FORMAT", "table, csv or json", PMK_OPTION_CALL, .take = take_format},
    {},
};

void pmk_checkup_add(struct pmk_checkup *checkup, enum pmk_outcome outcome, const char *subject,
                     const char *format, ...)
{
    struct pmk_text detail = {checkup->arena};
    va_list arguments;
    va_start(arguments, format);
    pmk_text_vprintf(&detail, format, arguments);
    va_end(arguments);
    struct pmk_checkup_line finding = {outcome, pmk_string(checkup->arena, subject),
                                       pmk_text_string(&detail)};
    *pmk_push(checkup->arena, &checkup->all) = finding;
}

static struct pmk_cell subject_cell(const struct pmk_line *line)
{
    return pmk_cell_text(((const struct pmk_checkup_line *)line->extra)->subject);
}

static struct pmk_cell outcome_cell(const struct pmk_line *line)
{
    return pmk_cell_text(outcomes[((const struct pmk_checkup_line *)line->extra)->outcome].word);
}

static struct pmk_cell detail_cell(const struct pmk_line *line)
{
    return pmk_cell_text(((const struct pmk_checkup_line *)line->extra)->detail);
}

static void add_sheet(const struct pmk_checkup *checkup, struct pmk_text *out)
{
    static const struct pmk_column columns[] = {
        {"subject", subject_cell}, {"outcome", outcome_cell}, {"detail", detail_cell}, {}};
    struct pmk_sheet *sheet = pmk_sheet_new(
        checkup->arena, pmk_equal(checkup->format, "csv") ? PMK_FORMAT_CSV : PMK_FORMAT_JSON,
        (const struct pmk_column *const[]){columns, nullptr});
    PMK_EACH (finding, checkup->all)
        pmk_sheet_add(sheet, &(struct pmk_line){.extra = finding}, out);
}

/* A diagnosis is "WHAT; FIX", and each clause gets a line. */
static void add_table(const struct pmk_checkup *checkup, struct pmk_text *out)
{
    struct pmk_grid grid = {.text = {checkup->arena},
                            .colour = pmk_cli_wants_colour(STDOUT_FILENO)};
    PMK_EACH (finding, checkup->all) {
        pmk_strings clauses = pmk_split(checkup->arena, finding->detail, ";");
        PMK_EACH (clause, clauses) {
            bool first = clause == clauses.items;
            pmk_grid_add(&grid, PMK_LEFT, outcomes[finding->outcome].colour,
                         first ? outcomes[finding->outcome].word : nullptr);
            pmk_grid_add(&grid, PMK_LEFT, PMK_BOLD, first ? finding->subject : nullptr);
            pmk_grid_add(&grid, PMK_ACROSS, PMK_PLAIN, *clause);
            pmk_grid_end_line(&grid);
        }
    }
    pmk_grid_print(&grid, out);
}

bool pmk_checkup_print(const struct pmk_checkup *checkup, struct pmk_error *error)
{
    struct pmk_text out = {checkup->arena};
    if (!checkup->format || pmk_equal(checkup->format, "table"))
        add_table(checkup, &out);
    else
        add_sheet(checkup, &out);
    return pmk_cli_print(&out, error);
}
