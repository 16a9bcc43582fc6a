/* A card as a row of a sheet, and as a page for people. */
#include "base/escape.h"
#include "base/strings.h"
#include "cli/names/card.h"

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

static void break_line(const struct pmk_page *page, size_t indent)
{
    pmk_text_add_char(page->out, '\n');
    pmk_text_repeat(page->out, ' ', indent);
}

/* The length of as many whole words as fit, and of one word at least. */
static size_t fitting_length(const char *line, size_t length, size_t room)
{
    if (length <= room)
        return length;
    const char *gap = memrchr(line, ' ', room + 1);
    return gap && gap > line ? (size_t)(gap - line) : strcspn(line + 1, " \n") + 1;
}

/* A loop that the compiler turns into vector instructions, for the sake of long lists. */
static bool is_plain(const char *text, size_t length)
{
    unsigned char odd = 0;
    for (size_t i = 0; i < length; i++)
        odd |= (unsigned char)(text[i] - ' ') > '~' - ' ';
    return !odd;
}

void pmk_page_add_wrapped(const struct pmk_page *page, const char *words, size_t indent)
{
    enum { LEAST_ROOM = 20 };
    size_t room = page->columns > indent + LEAST_ROOM ? page->columns - indent - 1 : SIZE_MAX;
    for (const char *at = words, *end = at; *at;) {
        if (at >= end)
            end = strchrnul(at, '\n');
        size_t length = fitting_length(at, (size_t)(end - at), room);
        if (is_plain(at, length))
            pmk_text_add_bytes(page->out, at, length);
        else
            pmk_text_add_printable(page->out, pmk_substring(page->out->arena, at, length));
        at += length + strspn(at + length, " \n");
        if (*at)
            break_line(page, indent);
    }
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
    pmk_page_add_wrapped(page, fact, TITLE_WIDTH + 3);
    pmk_text_add_char(page->out, '\n');
}

static void add_paragraph(const struct pmk_page *page, const char *words)
{
    if (!words)
        return;
    pmk_text_add(page->out, "  ");
    pmk_page_add_wrapped(page, words, 2);
    pmk_text_add(page->out, "\n\n");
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
