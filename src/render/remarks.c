#include "render/remarks.h"

#include "base/escape.h"
#include "base/strings.h"
#include "render/numbers.h"

void pmk_footnotes_mark(struct pmk_footnotes *footnotes, const char *prefix, const char *sentence,
                        struct pmk_text *text)
{
    if (!sentence)
        return;
    bool is_new;
    size_t number = pmk_notes_number(&footnotes->known, sentence, &is_new);
    pmk_text_add(text, " [");
    pmk_text_add_unsigned(text, number);
    pmk_text_add_char(text, ']');
    if (is_new) {
        pmk_text_printf(&footnotes->lines, " [%zu] %s", number, prefix);
        pmk_text_add_printable(&footnotes->lines, sentence);
        pmk_text_add_char(&footnotes->lines, '\n');
    }
}

void pmk_footnotes_print(struct pmk_footnotes *footnotes, struct pmk_text *out)
{
    pmk_text_add(out, pmk_text_string(&footnotes->lines) + footnotes->printed);
    footnotes->printed = footnotes->lines.length;
}

enum pmk_colour pmk_row_colour(const struct pmk_row *row)
{
    if (row->value.quality == PMUKIT_UNAVAILABLE)
        return PMK_DIM;
    if (row->value.quality == PMUKIT_IMPOSSIBLE)
        return PMK_RED;
    if (row->has_threshold)
        return row->over_threshold ? PMK_YELLOW : PMK_GREEN;
    return PMK_PLAIN;
}

/* A small mean or estimate keeps its fraction. */
static int decimals_of_event(const struct pmk_row *row)
{
    double number = row->value.number;
    return row->event->scale < 1 || (number < 100 && number != (double)pmk_nearest_count(number))
               ? 2
               : 0;
}

void pmk_text_add_row_value(struct pmk_text *text, const struct pmk_row *row, bool plain_numbers)
{
    size_t start = text->length;
    double number = row->value.number;
    if (row->value.quality == PMUKIT_UNAVAILABLE)
        pmk_text_add(text, row->not_supported ? "<not supported>"
                           : row->event       ? "<not counted>"
                                              : "<no value>");
    else if (row->is_count)
        pmk_text_add_unsigned(text, row->count);
    else if (row->event && (number >= 1 || number == 0))
        pmk_text_add_fixed(text, number, decimals_of_event(row));
    else if (*row->unit == '%' && fabs(number) < 1e4)
        pmk_text_add_fixed(text, number, 1);
    else
        pmk_text_add_readable(text, number);
    if (!plain_numbers)
        pmk_text_group_digits(text, start);
}

static void add_scaling(struct pmk_text *text, const struct pmk_row *row)
{
    const struct pmk_value *value = &row->value;
    double percent = value->coverage * 100;
    pmk_text_add(text, percent < 100 ? " scaled from " : " approximate");
    if (percent < 100) {
        pmk_text_add_fixed(text, percent > 99.9 ? 99.9 : percent,
                           percent < 10 || percent > 99 ? 1 : 0);
        pmk_text_add_char(text, '%');
    }
    if (!pmk_has_margin(value))
        return;
    /* A count's error reads best as a share of it, and a metric's in its own unit. */
    bool as_share = row->event && value->number > 0;
    pmk_text_add(text, ", +-");
    double margin = as_share ? value->margin / value->number * 100 : value->margin;
    if (as_share || *row->unit == '%')
        pmk_text_add_fixed(text, margin < 0.1 ? 0.1 : margin, margin < 9.95 ? 1 : 0);
    else
        pmk_text_add_readable(text, value->margin);
    pmk_text_add(text, as_share ? "%" : "");
}

void pmk_text_add_remarks(struct pmk_text *text, const struct pmk_row *row,
                          struct pmk_footnotes *footnotes)
{
    size_t start = text->length;
    const struct pmk_value *value = &row->value;
    bool has_number = value->quality != PMUKIT_UNAVAILABLE;
    if (value->quality == PMUKIT_IMPOSSIBLE)
        pmk_text_add(text, " impossible");
    pmk_footnotes_mark(footnotes, "", value->reason, text);
    if (has_number && row->ratio_unit && row->ratio.quality == PMUKIT_IMPOSSIBLE) {
        pmk_text_add(text, " impossible ratio");
        pmk_footnotes_mark(footnotes, "", row->ratio.reason, text);
    }
    if (row->over_threshold)
        pmk_text_add(text, " over threshold");
    if (has_number && (value->quality == PMUKIT_SCALED || value->coverage < 1)) {
        pmk_text_add(text, text->length > start ? ";" : "");
        add_scaling(text, row);
    }
    if (has_number) {
        pmk_footnotes_mark(footnotes, "", row->caveat, text);
        pmk_footnotes_mark(footnotes, "errata: ", pmk_row_errata(row), text);
    }
    /* Each part began with a space, which the first does not need. */
    if (text->length > start)
        memmove(text->bytes + start, text->bytes + start + 1, --text->length - start);
}

void pmk_text_add_notes(struct pmk_text *text, pmk_strings notes)
{
    PMK_EACH (note, notes) {
        pmk_text_add(text, " note: ");
        pmk_text_add_printable(text, *note);
        pmk_text_add_char(text, '\n');
    }
}

void pmk_text_add_row_name(struct pmk_text *text, const struct pmk_row *row)
{
    pmk_text_add_printable(text, row->name);
    if (row->pmu && !pmk_starts_with(row->name, row->pmu)) {
        pmk_text_add(text, " [");
        pmk_text_add_printable(text, row->pmu);
        pmk_text_add_char(text, ']');
    }
}

void pmk_text_add_ending(struct pmk_text *text, struct pmk_footnotes *footnotes, pmk_strings notes)
{
    pmk_text_add(text, footnotes->lines.length || notes.count ? "\n" : "");
    pmk_footnotes_print(footnotes, text);
    pmk_text_add_notes(text, notes);
    pmk_text_add_char(text, '\n');
}
