#include "page/page.h"

#include "base/escape.h"
#include "base/strings.h"
#include "page/chart.h"

static const unsigned char skeleton[] = {
#embed "page.html" suffix(, 0)
};
static const unsigned char style[] = {
#embed PMK_CHART_STYLE suffix(, '\n', )
#embed "page.css" suffix(, 0)
};
static const unsigned char script[] = {
#embed PMK_CHART_SCRIPT suffix(, '\n', )
#embed "parts.js" suffix(, )
#embed "tables.js" suffix(, )
#embed "traffic.js" suffix(, )
#embed "series.js" suffix(, )
#embed "heat.js" suffix(, )
#embed "page.js" suffix(, 0)
};

struct pmk_page {
    struct pmk_arena *arena;
    const char *title;
    pmk_strings facts, notes; /* the facts are names and values in turn */
    struct pmk_text sections[PMK_PAGE_SECTIONS];
    struct pmk_chart charts[PMK_PAGE_CHARTS];
};

struct pmk_page *pmk_page_new(struct pmk_arena *arena)
{
    struct pmk_page *page = pmk_new(arena, struct pmk_page);
    *page = (struct pmk_page){arena, "Merged recordings"};
    for (size_t i = 0; i < PMK_PAGE_SECTIONS; i++)
        page->sections[i].arena = arena;
    for (size_t i = 0; i < PMK_PAGE_CHARTS; i++)
        page->charts[i] = (struct pmk_chart){arena, {arena}, .columns = {arena}};
    return page;
}

void pmk_page_set_title(struct pmk_page *page, const char *title)
{
    page->title = pmk_string(page->arena, title);
}

void pmk_page_add_fact(struct pmk_page *page, const char *name, const char *value)
{
    if (!value)
        return;
    const char *copy = pmk_string(page->arena, value);
    *pmk_push(page->arena, &page->facts) = name;
    *pmk_push(page->arena, &page->facts) = copy;
}

void pmk_page_add_notes(struct pmk_page *page, pmk_strings notes)
{
    PMK_EACH (note, notes)
        pmk_add_once(page->arena, &page->notes, pmk_string(page->arena, *note));
}

void pmk_page_add_rows(struct pmk_page *page, enum pmk_page_section section,
                       struct pmk_renderer *renderer, const struct pmk_result *result)
{
    renderer->add(renderer, result, &page->sections[section]);
}

void pmk_page_add_column(struct pmk_page *page, enum pmk_page_chart chart,
                         const struct pmk_result *result, enum pmk_level level)
{
    pmk_chart_add(&page->charts[chart], result, level);
}

static void add_strings(struct pmk_text *json, const char *key, pmk_strings strings)
{
    pmk_text_printf(json, ",\n\"%s\":[", key);
    PMK_EACH (string, strings) {
        pmk_text_add(json, string == strings.items ? "" : ",");
        pmk_text_add_json(json, *string);
    }
    pmk_text_add_char(json, ']');
}

static void add_data(struct pmk_page *page, struct pmk_text *json)
{
    static const char sections[][8] = {"rows", "trees", "routes"}, charts[][8] = {"series", "heat"};
    pmk_text_add(json, "{\"title\":");
    pmk_text_add_json(json, page->title);
    add_strings(json, "facts", page->facts);
    add_strings(json, "notes", page->notes);
    for (size_t i = 0; i < PMK_PAGE_SECTIONS; i++) {
        pmk_strings lines = pmk_split(json->arena, pmk_text_string(&page->sections[i]), "\n");
        pmk_text_printf(json, ",\n\"%s\":[%s]", sections[i], pmk_join(json->arena, lines, ",\n"));
    }
    for (size_t i = 0; i < PMK_PAGE_CHARTS; i++) {
        pmk_text_printf(json, ",\n\"%s\":", charts[i]);
        pmk_text_add_chart(json, &page->charts[i]);
    }
    pmk_text_add_char(json, '}');
}

/* A '<' can only be within a string, and written as an escape it cannot end the element. */
static void add_inert(struct pmk_text *out, const char *json)
{
    for (const char *end; *(end = strchrnul(json, '<')); json = end + 1) {
        pmk_text_add_bytes(out, json, (size_t)(end - json));
        pmk_text_add(out, "\\u003c");
    }
    pmk_text_add(out, json);
}

void pmk_page_write(struct pmk_page *page, struct pmk_text *out)
{
    PMK_SCRATCH(scratch, page->arena);
    struct pmk_text json = {scratch};
    add_data(page, &json);
    pmk_text_printf(out, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">\n",
                    skeleton, style);
    add_inert(out, pmk_text_string(&json));
    pmk_text_printf(out, "\n</script>\n<script>\n%s</script>\n", script);
}
