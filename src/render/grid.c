#include "render/grid.h"

#include "base/escape.h"

enum { GAP = 2 };

struct pmk_text *pmk_grid_cell(struct pmk_grid *grid, enum pmk_alignment alignment,
                               enum pmk_colour colour)
{
    *pmk_push(grid->text.arena, &grid->cells) =
        (struct pmk_grid_cell){grid->text.length, alignment, colour, !grid->line_is_open};
    grid->line_is_open = true;
    return &grid->text;
}

void pmk_grid_add(struct pmk_grid *grid, enum pmk_alignment alignment, enum pmk_colour colour,
                  const char *content)
{
    struct pmk_text *text = pmk_grid_cell(grid, alignment, colour);
    if (content)
        pmk_text_add_printable(text, content);
}

void pmk_grid_reserve(struct pmk_grid *grid, uint8_t width)
{
    grid->cells.items[grid->cells.count - 1].least_width = width;
}

void pmk_grid_end_line(struct pmk_grid *grid)
{
    if (!grid->line_is_open)
        (void)pmk_grid_cell(grid, PMK_ACROSS, PMK_PLAIN);
    grid->line_is_open = false;
}

static size_t length_of(const struct pmk_grid *grid, const struct pmk_grid_cell *cell)
{
    bool is_last = cell + 1 == grid->cells.items + grid->cells.count;
    return (is_last ? grid->text.length : cell[1].start) - cell->start;
}

/* In characters: every byte of UTF-8 but those that continue one. */
static size_t width_of(const struct pmk_grid *grid, const struct pmk_grid_cell *cell)
{
    size_t width = 0, end = cell->start + length_of(grid, cell);
    for (size_t at = cell->start; at < end; at++)
        width += (grid->text.bytes[at] & 0xc0) != 0x80;
    return width;
}

static void measure(struct pmk_grid *grid)
{
    size_t column = 0;
    PMK_EACH (cell, grid->cells) {
        column = cell->starts_line ? 0 : column + 1;
        if (column == grid->widths.count)
            (void)pmk_push(grid->text.arena, &grid->widths);
        size_t width = cell->alignment == PMK_ACROSS ? 0 : width_of(grid, cell);
        width = width > cell->least_width ? width : cell->least_width;
        if (width > grid->widths.items[column])
            grid->widths.items[column] = width;
    }
}

static void add_content(const struct pmk_grid *grid, const struct pmk_grid_cell *cell,
                        struct pmk_text *out)
{
    static const char codes[][6] = {"", "\33[1m", "\33[2m", "\33[31m", "\33[32m", "\33[33m"};
    bool coloured = grid->colour && cell->colour != PMK_PLAIN;
    if (coloured)
        pmk_text_add(out, codes[cell->colour]);
    pmk_text_add_bytes(out, grid->text.bytes + cell->start, length_of(grid, cell));
    if (coloured)
        pmk_text_add(out, "\33[0m");
}

void pmk_grid_print(struct pmk_grid *grid, struct pmk_text *out)
{
    measure(grid);
    size_t column = 0, spaces = 0; /* owed before the next content, so that no line ends in any */
    PMK_EACH (cell, grid->cells) {
        if (cell->starts_line) {
            if (cell != grid->cells.items)
                pmk_text_add_char(out, '\n');
            column = 0;
            spaces = 1;
        }
        size_t room = grid->widths.items[column++], width = width_of(grid, cell);
        size_t padding = room > width ? room - width : 0;
        if (width) {
            pmk_text_repeat(out, ' ', spaces + (cell->alignment == PMK_RIGHT ? padding : 0));
            add_content(grid, cell, out);
            spaces = GAP + (cell->alignment == PMK_RIGHT ? 0 : padding);
        } else if (room) {
            spaces += room + GAP;
        }
    }
    if (grid->cells.count)
        pmk_text_add_char(out, '\n');
    grid->cells.count = grid->text.length = 0;
    grid->line_is_open = false;
}
