/* A card as a row of a sheet, and as a page for people. */
#include "base/escape.h"
#include "base/strings.h"
#include "cli/names/card.h"
#include "render/wrap.h"

static struct pmk_cell as_text(const char *fact)
{
    return pmk_cell_text(fact);
}

static struct pmk_cell as_flag(const char *fact)
{
    return pmk_cell_if(fact, pmk_cell_flag(true));
}

static struct pmk_cell as_number(const char *fact)
{
    return fact ? pmk_cell_number(pmk_read_double(fact, nullptr)) : (struct pmk_cell){};
}

#define CELL(key, type, title)                                         \
    static struct pmk_cell key##_cell(const struct pmk_line *line)     \
    {                                                                  \
        return as_##type(((const struct pmk_card *)line->extra)->key); \
    }
PMK_FACTS(CELL)

#define COLUMN(key, type, title) {#key, key##_cell},
static const struct pmk_column columns[] = {PMK_FACTS(COLUMN){}};

bool pmk_card_sheet(struct pmk_cli *cli, const char *format, struct pmk_sheet **sheet,
                    struct pmk_error *error)
{
    *sheet = nullptr;
    if (!format || pmk_equal(format, "table"))
        return true;
    if (!pmk_equal(format, "json") && !pmk_equal(format, "csv"))
        return pmk_fail_usage(cli, error, "--format is table, csv or json, not '%.80s'", format);
    *sheet = pmk_sheet_new(cli->arena, *format == 'j' ? PMK_FORMAT_JSON : PMK_FORMAT_CSV,
                           (const struct pmk_column *const[]){columns, nullptr});
    return true;
}

void pmk_page_add_bold(const struct pmk_page *page, const char *words)
{
    pmk_text_add(page->out, page->colour ? "\033[1m" : "");
    pmk_text_add_printable(page->out, words);
    pmk_text_add(page->out, page->colour ? "\033[0m" : "");
}

static void add_fact(const struct pmk_page *page, const char *title, const char *fact)
{
    enum { TITLE_WIDTH = 16 };
    if (!title || !fact)
        return;
    pmk_text_printf(page->out, "  %-*s ", TITLE_WIDTH, title);
    pmk_text_add_wrapped(page->out, fact, page->columns, TITLE_WIDTH + 3);
    pmk_text_add_char(page->out, '\n');
}

static void add_paragraph(const struct pmk_page *page, const char *words)
{
    if (!words)
        return;
    pmk_text_add_paragraph(page->out, words, page->columns, 2);
    pmk_text_add_char(page->out, '\n');
}

void pmk_page_add_card(const struct pmk_page *page, const struct pmk_card *card)
{
    pmk_page_add_bold(page, card->name);
    pmk_text_printf(page->out, " (%s)\n", card->kind);
    if (!card->long_description || !pmk_starts_with(card->long_description, card->description))
        add_paragraph(page, card->description);
    add_paragraph(page, card->long_description);
#define ADD_FACT(key, type, title) add_fact(page, title, card->key);
    PMK_FACTS(ADD_FACT)
}
