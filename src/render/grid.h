/* Aligned columns for people. Cells are added line by line, and then printed together. */
#pragma once

#include "base/list.h"
#include "base/text.h"

enum pmk_colour : uint8_t { PMK_PLAIN, PMK_BOLD, PMK_DIM, PMK_RED, PMK_GREEN, PMK_YELLOW };

enum pmk_alignment : uint8_t {
    PMK_LEFT,
    PMK_RIGHT,
    PMK_ACROSS, /* the rest of the line, such as a heading: it widens no column */
};

/* Start it as `struct pmk_grid grid = {.text = {arena}, .colour = ...};`. */
struct pmk_grid {
    struct pmk_text text; /* add each cell's content here, after pmk_grid_cell */
    bool colour;
    PMK_LIST(struct pmk_grid_cell {
        size_t start;
        enum pmk_alignment alignment;
        enum pmk_colour colour;
        bool starts_line;
        uint8_t least_width;
    }) cells;
    pmk_indices widths; /* they only grow, so that later lines stay under earlier ones */
    bool line_is_open;
};

/* Begins a cell. What other people wrote goes in through pmk_text_add_printable. */
[[gnu::returns_nonnull]] struct pmk_text *
pmk_grid_cell(struct pmk_grid *grid, enum pmk_alignment alignment, enum pmk_colour colour);

/* A whole cell, made printable. Null gives an empty one. */
void pmk_grid_add(struct pmk_grid *grid, enum pmk_alignment alignment, enum pmk_colour colour,
                  const char *content);

/* Makes the column of the latest cell at least this wide. */
void pmk_grid_reserve(struct pmk_grid *grid, uint8_t width);

void pmk_grid_end_line(struct pmk_grid *grid);

/* Adds the lines to `out` and forgets them. A column with nothing in it takes no room. */
void pmk_grid_print(struct pmk_grid *grid, struct pmk_text *out);
