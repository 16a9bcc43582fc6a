#include "cli/names/lister.h"
#include "render/wrap.h"

#include "base/escape.h"
#include "base/strings.h"

enum { NOTE_INDENT = 8, TYPE_COLUMN = 53 };

void pmk_lister_add_heading(struct pmk_lister *lister, const char *heading)
{
    if (lister->layout != PMK_LIST_TEXT)
        return;
    pmk_text_add(lister->page.out, lister->count ? "\n" : "");
    pmk_page_add_bold(&lister->page, heading);
    pmk_text_add(lister->page.out, ":\n");
}

/* A line in brackets under a name. `pmu` may be null. */
static void add_note(const struct pmk_lister *lister, const char *title, const char *words,
                     const char *pmu)
{
    struct pmk_text *out = lister->page.out;
    if (!words)
        return;
    pmk_text_repeat(out, ' ', NOTE_INDENT - 1);
    pmk_text_add_char(out, '[');
    if (*title || (pmu && lister->page.columns)) {
        words = pmk_format(out->arena, "%s%s%s%s%s", title, words,
                           pmu && !pmk_ends_with(words, ".") ? "." : "", pmu ? " Unit: " : "",
                           pmu ?: "");
        pmu = nullptr;
    }
    pmk_text_add_wrapped(lister->page.out, words, lister->page.columns, NOTE_INDENT);
    if (pmu) {
        pmk_text_add(out, out->bytes[out->length - 1] == '.' ? " Unit: " : ". Unit: ");
        pmk_text_add_printable(out, pmu);
    }
    pmk_text_add(out, "]\n");
}

static void add_notes(const struct pmk_lister *lister, const struct pmk_card *card)
{
    const char *pmu = pmk_equal(card->pmu, "cpu") ? nullptr : card->pmu;
    const char *longer = lister->long_descriptions ? card->long_description : nullptr;
    add_note(lister, "", longer ?: card->description, pmu);
    add_note(lister, "Unconfirmed: ", card->unconfirmed, nullptr);
    add_note(lister, "Unavailable: ", card->unavailable, nullptr);
    if (!lister->details)
        return;
    add_note(lister, "", card->formula, nullptr);
    add_note(lister, "", card->threshold, nullptr);
    add_note(lister, "Errata: ", card->errata, nullptr);
    if (card->encoding) {
        pmk_text_repeat(lister->page.out, ' ', NOTE_INDENT);
        pmk_text_add_wrapped(lister->page.out, card->encoding, lister->page.columns, NOTE_INDENT);
        pmk_text_add_char(lister->page.out, '\n');
    }
}

static void add_name_line(const struct pmk_lister *lister, const struct pmk_card *card,
                          const char *type)
{
    struct pmk_text *out = lister->page.out;
    size_t start = out->length;
    pmk_text_add(out, "  ");
    pmk_text_add_printable(out, card->name);
    if (card->other_name) {
        pmk_text_add(out, " OR ");
        pmk_text_add_printable(out, card->other_name);
    }
    if (type) {
        size_t width = out->length - start;
        pmk_text_repeat(out, ' ', width < TYPE_COLUMN ? TYPE_COLUMN - width : 1);
        pmk_text_printf(out, "[%s]", type);
    }
    pmk_text_add_char(out, '\n');
}

/* `members` has a key and a value for each, and ends with null. Absent values are left out. */
static void add_object(const struct pmk_lister *lister, const char *const members[])
{
    struct pmk_text *out = lister->page.out;
    const char *separator = lister->count ? ",\n{\n\t\"" : "[\n{\n\t\"";
    for (; *members; members += 2) {
        if (!members[1])
            continue;
        pmk_text_add(out, separator);
        pmk_text_add(out, members[0]);
        pmk_text_add(out, "\": ");
        pmk_text_add_json(out, members[1]);
        separator = ",\n\t\"";
    }
    pmk_text_add(out, "\n}");
}

static const char *scale_unit(const struct pmk_lister *lister, const struct pmk_card *card)
{
    if (!card->scale && !card->unit)
        return nullptr;
    return pmk_format(lister->page.out->arena, "%s%s", card->scale ?: "1", card->unit ?: "");
}

/* For the layouts that treat all cards alike. */
static void add_any(struct pmk_lister *lister, const struct pmk_card *card)
{
    if (lister->layout == PMK_LIST_SHEET)
        pmk_sheet_add(lister->sheet, &(struct pmk_line){.extra = card}, lister->page.out);
    if (lister->layout == PMK_LIST_NAMES) {
        pmk_text_add_printable(lister->page.out, card->other_name ?: card->name);
        pmk_text_add_char(lister->page.out, ' ');
    }
    lister->count++;
}

void pmk_lister_add_event(struct pmk_lister *lister, const struct pmk_card *card, const char *type)
{
    if (lister->layout == PMK_LIST_TEXT) {
        if (card->topic && !pmk_equal(card->topic, lister->topic))
            pmk_lister_add_heading(lister, card->topic);
        else if (!card->topic && lister->topic)
            pmk_text_add_char(lister->page.out, '\n');
        lister->topic = card->topic;
        add_name_line(lister, card, card->topic ? nullptr : type);
        add_notes(lister, card);
    } else if (lister->layout == PMK_LIST_PERF_JSON) {
        add_object(lister, (const char *[]){"Unit",
                                            card->pmu,
                                            "Topic",
                                            card->topic,
                                            "EventName",
                                            card->name,
                                            "EventAlias",
                                            card->other_name,
                                            "ScaleUnit",
                                            scale_unit(lister, card),
                                            "EventType",
                                            type,
                                            "Deprecated",
                                            card->deprecated ? "1" : nullptr,
                                            "BriefDescription",
                                            card->description,
                                            "PublicDescription",
                                            card->long_description,
                                            "Encoding",
                                            card->encoding,
                                            nullptr});
    }
    add_any(lister, card);
}

void pmk_lister_add_metric(struct pmk_lister *lister, const struct pmk_card *card)
{
    if (lister->layout == PMK_LIST_TEXT) {
        add_name_line(lister, card, nullptr);
        add_notes(lister, card);
    } else if (lister->layout == PMK_LIST_PERF_JSON) {
        add_object(lister,
                   (const char *[]){"MetricGroup", card->groups, "MetricName", card->name,
                                    "MetricExpr", card->formula, "MetricThreshold", card->threshold,
                                    "ScaleUnit", scale_unit(lister, card), "BriefDescription",
                                    card->description, "PublicDescription", card->long_description,
                                    "Unit", card->pmu, nullptr});
    }
    add_any(lister, card);
}

void pmk_lister_add_group(struct pmk_lister *lister, const struct pmk_card *card, bool heads)
{
    struct pmk_text *out = lister->page.out;
    if (lister->layout == PMK_LIST_TEXT) {
        pmk_text_add(out, heads ? "\n" : "");
        pmk_page_add_bold(&lister->page, card->name);
        pmk_text_add(out, heads ? ":" : "");
        if (card->description) {
            pmk_text_add(out, " [");
            pmk_text_add_printable(out, card->description);
            pmk_text_add_char(out, ']');
        }
        pmk_text_add_char(out, '\n');
    } else if (lister->layout == PMK_LIST_PERF_JSON) {
        if (heads) /* each of its metrics names it */
            return;
        add_object(lister, (const char *[]){"MetricGroup", card->name, "BriefDescription",
                                            card->description, nullptr});
    }
    add_any(lister, card);
}

void pmk_lister_finish(struct pmk_lister *lister)
{
    if (lister->layout == PMK_LIST_PERF_JSON)
        pmk_text_add(lister->page.out, lister->count ? "\n]\n" : "[\n]\n");
    if (lister->layout == PMK_LIST_NAMES)
        pmk_text_add_char(lister->page.out, '\n');
}
