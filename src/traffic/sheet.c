/* The map as CSV or JSON: a line for each direction of each cell. */
#include "render/sheet.h"

#include "render/formats.h"
#include "traffic/show.h"

/* A line's `extra`. That of a row from -e or -M has no entry. */
struct flow_line {
    const struct pmk_traffic_entry *entry;
    const struct pmk_route *route;
    const struct pmk_traffic_flow *flow;
    const struct pmk_row *latency;
    enum pmk_direction direction;
};

#define COLUMN(name, present, cell)                            \
    static struct pmk_cell name(const struct pmk_line *line)   \
    {                                                          \
        const struct flow_line *it = line->extra;              \
        return it && (present) ? (cell) : (struct pmk_cell){}; \
    }

COLUMN(source, true, pmk_cell_text(it->route->source))
COLUMN(destination, true, pmk_cell_text(it->route->destination))
COLUMN(direction, true, pmk_cell_text(pmk_direction_name(it->direction)))
COLUMN(bytes, !it->route->counts, pmk_cell_number(it->flow->amount.number))
COLUMN(count, it->route->counts, pmk_cell_number(it->flow->amount.number))
COLUMN(route, true, pmk_cell_text(it->route->name))
COLUMN(port, true, pmk_cell_text(it->entry->port))
COLUMN(peer, true, pmk_cell_text(it->entry->cell->port.peer))
COLUMN(combined, true, pmk_cell_flag(it->route->from.count > 1 || it->route->to.count > 1))
COLUMN(total, true, pmk_cell_flag(it->route->is_total))
COLUMN(peak, isfinite(it->flow->peak), pmk_cell_number(it->flow->peak))
COLUMN(share, isfinite(it->flow->peak), pmk_cell_number(it->flow->share))
COLUMN(latency, it->latency, pmk_cell_number(it->latency->value.number))
COLUMN(latency_quality, it->latency, pmk_cell_text(pmk_quality_name(it->latency->value.quality)))
COLUMN(latency_note, it->latency, pmk_cell_text(it->latency->value.reason ?: it->latency->caveat))

static const struct pmk_column flow_columns[] = {
    {"source", source},
    {"destination", destination},
    {"direction", direction},
    {"bytes", bytes},
    {"count", count},
    {"route", route},
    {"port", port},
    {"peer", peer},
    {"combined", combined},
    {"total", total},
    {"peak", peak},
    {"share", share},
    {"latency", latency},
    {"latency_quality", latency_quality},
    {"latency_note", latency_note},
    {},
};

struct writer {
    struct pmk_renderer renderer;
    struct pmk_arena *scratch;
    const struct pmk_traffic *traffic;
    struct pmk_style style;
    struct pmk_sheet *sheet;
};

static void add_entry(struct writer *writer, const struct pmk_result *result,
                      const struct pmk_traffic_entry *entry, struct pmk_text *out)
{
    for (enum pmk_direction way = 0; way < PMK_DIRECTIONS; way++) {
        struct flow_line extra = {entry, entry->cell->route, &entry->flows[way],
                                  way == PMK_READ ? entry->latency : nullptr, way};
        if (extra.flow->rate)
            pmk_sheet_add(writer->sheet, &(struct pmk_line){result, extra.flow->rate, &extra}, out);
    }
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct writer *writer = (struct writer *)renderer;
    pmk_arena_clear(writer->scratch);
    pmk_traffic_areas areas = pmk_traffic_map(writer->scratch, writer->traffic, result);
    PMK_EACH (area, areas)
        PMK_EACH (entry, area->entries)
            add_entry(writer, result, entry, out);
    PMK_EACH (row, result->rows)
        if (!pmk_traffic_owns(writer->traffic, result, row) && pmk_style_shows(&writer->style, row))
            pmk_sheet_add(writer->sheet, &(struct pmk_line){result, row}, out);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    pmk_sheet_finish(((struct writer *)renderer)->sheet, notes, out);
}

struct pmk_renderer *pmk_traffic_sheet_new(struct pmk_arena *arena,
                                           const struct pmk_traffic *traffic,
                                           const struct pmk_style *style)
{
    const struct pmk_column *const tables[] = {pmk_row_columns, flow_columns, nullptr};
    struct writer *writer = pmk_new(arena, struct writer);
    *writer = (struct writer){{add_result, add_notes},
                              pmk_arena_new(arena),
                              traffic,
                              *style,
                              pmk_sheet_new(arena, style->format, tables)};
    return &writer->renderer;
}
