#include "render/sheet.h"

#include "base/escape.h"
#include "base/strings.h"
#include "render/formats.h"
#include "render/notes.h"
#include "render/numbers.h"

struct pmk_sheet {
    bool is_json, has_begun;
    PMK_LIST(struct pmk_column) columns;
    struct pmk_notes notes;
    size_t notes_seen; /* of the query's, which only grow */
};

struct pmk_sheet *pmk_sheet_new(struct pmk_arena *arena, enum pmk_format format,
                                const struct pmk_column *const tables[])
{
    struct pmk_sheet *sheet = pmk_new(arena, struct pmk_sheet);
    *sheet = (struct pmk_sheet){.is_json = format == PMK_FORMAT_JSON, .notes = {.said = {arena}}};
    for (; *tables; tables++) {
        for (const struct pmk_column *column = *tables; column->name; column++) {
            struct pmk_column *slot = nullptr;
            PMK_EACH (earlier, sheet->columns)
                if (pmk_equal(earlier->name, column->name))
                    slot = earlier;
            *(slot ? slot : pmk_push(arena, &sheet->columns)) = *column;
        }
    }
    return sheet;
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Some
 * split at semicolons and tabs too, so those are quoted as commas are. */
static void add_csv_text(struct pmk_text *out, const char *text)
{
    size_t plain = 0;
    while (text[plain] > '"' && text[plain] < 0x7f && text[plain] != ',' && text[plain] != ';')
        plain++;
    if (!text[plain] && (*text >= 'A' || !*text)) { /* as nearly every cell is */
        pmk_text_add_bytes(out, text, plain);
        return;
    }
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first);
    if (!is_formula && !strpbrk(text, ",;\"")) {
        pmk_text_add_printable(out, text);
        return;
    }
    pmk_text_add(out, is_formula ? "\"'" : "\"");
    size_t start = out->length;
    pmk_text_add_printable(out, text);
    pmk_text_close_quote(out, start);
}

static void add_json_array(struct pmk_text *out, pmk_strings list)
{
    pmk_text_add_char(out, '[');
    PMK_EACH (item, list) {
        pmk_text_add(out, item == list.items ? "" : ",");
        pmk_text_add_json(out, *item);
    }
    pmk_text_add_char(out, ']');
}

static void add_cell(const struct pmk_sheet *sheet, struct pmk_cell cell, struct pmk_text *out)
{
    switch (cell.kind) {
    case PMK_CELL_ABSENT:
        break;
    case PMK_CELL_TEXT:
        (sheet->is_json ? pmk_text_add_json : add_csv_text)(out, cell.text);
        break;
    case PMK_CELL_COUNT:
        pmk_text_add_unsigned(out, cell.count);
        break;
    case PMK_CELL_NUMBER:
        if (isfinite(cell.number))
            pmk_text_add_number(out, cell.number);
        else if (sheet->is_json)
            pmk_text_add(out, "null");
        break;
    case PMK_CELL_FLAG:
        pmk_text_add(out, cell.flag ? "true" : "false");
        break;
    case PMK_CELL_LIST:
        if (sheet->is_json)
            add_json_array(out, *cell.list);
        else
            add_csv_text(out, pmk_join(out->arena, *cell.list, " "));
        break;
    }
}

static void add_member(const struct pmk_sheet *sheet, const char *name, struct pmk_cell cell,
                       struct pmk_text *out)
{
    if (cell.kind == PMK_CELL_ABSENT)
        return;
    pmk_text_add_char(out, '"');
    pmk_text_add(out, name);
    pmk_text_add(out, "\":");
    add_cell(sheet, cell, out);
    pmk_text_add_char(out, ',');
}

static void add_object(const struct pmk_sheet *sheet, const struct pmk_line *line,
                       const char *notes, struct pmk_text *out)
{
    pmk_text_add_char(out, '{');
    if (line)
        PMK_EACH (column, sheet->columns)
            add_member(sheet, column->name, column->cell(line), out);
    add_member(sheet, "notes", pmk_cell_text(notes), out);
    add_member(sheet, "schema", pmk_cell_count(PMK_SCHEMA_VERSION), out);
    out->bytes[out->length - 1] = '}';
    pmk_text_add_char(out, '\n');
}

static void add_record(struct pmk_sheet *sheet, const struct pmk_line *line, const char *notes,
                       struct pmk_text *out)
{
    if (!sheet->has_begun) {
        PMK_EACH (column, sheet->columns)
            pmk_text_printf(out, "%s,", column->name);
        pmk_text_add(out, "notes\n");
        sheet->has_begun = true;
    }
    PMK_EACH (column, sheet->columns) {
        if (line)
            add_cell(sheet, column->cell(line), out);
        pmk_text_add_char(out, ',');
    }
    add_cell(sheet, pmk_cell_text(notes), out);
    pmk_text_add_char(out, '\n');
}

static void add_line(struct pmk_sheet *sheet, const struct pmk_line *line, const char *notes,
                     struct pmk_text *out)
{
    if (sheet->is_json)
        add_object(sheet, line, notes, out);
    else
        add_record(sheet, line, notes, out);
}

void pmk_sheet_add(struct pmk_sheet *sheet, const struct pmk_line *line, struct pmk_text *out)
{
    const struct pmk_query *query = line->result ? line->result->query : nullptr;
    const char *notes = nullptr;
    if (query && query->resolver.notes.count != sheet->notes_seen) {
        sheet->notes_seen = query->resolver.notes.count;
        notes = pmk_notes_news(&sheet->notes, query->resolver.notes);
    }
    add_line(sheet, line, notes, out);
}

void pmk_sheet_finish(struct pmk_sheet *sheet, pmk_strings notes, struct pmk_text *out)
{
    const char *news = pmk_notes_news(&sheet->notes, notes);
    if (news)
        add_line(sheet, nullptr, news, out);
}
