/* The layout of a catalog, shared by its reader and its writer. docs/catalog.md describes it.
 *
 * A catalog is a header and then chunks, which refer to each other by offset. Each chunk has its
 * own checksum, so a look-up verifies what it reads and no more. Numbers in chunks are LEB128, and
 * strings end with a zero byte. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PMK_CATALOG_MAGIC "pmukit\x1a\n"

enum {
    PMK_CATALOG_FORMAT = 1,
    PMK_CATALOG_MAX_SIZE = 256 << 20,
    PMK_ROWS_PER_BLOCK = 32,
    PMK_MAX_DESCRIPTION_BLOCK = 4 << 20,
    PMK_DESCRIPTION_INDEX_BITS = 10, /* an id is 1 + (block << these | place in the block) */
};

/* Little-endian, like the checksum before each chunk. */
struct pmk_catalog_header {
    char magic[8];
    uint32_t format, size, root;
};

/* Each table has one section of each kind: rows of strings, sorted by the first. */
enum pmk_section_kind { PMK_SECTION_EVENTS, PMK_SECTION_METRICS, PMK_SECTION_RECORDS };
enum { PMK_SECTION_KINDS = 3 };

/* Those that change from row to row come first, so that the mask of changes is one byte. */
enum pmk_catalog_column {
    PMK_COLUMN_KEY,  /* the name; for a record, its kind, a separator and its name */
    PMK_COLUMN_BODY, /* an event's terms, a metric's formula, a record's place in its files */
    PMK_COLUMN_ATTRIBUTES,
    PMK_COLUMN_COUNTERS,
    PMK_COLUMN_THRESHOLD = PMK_COLUMN_COUNTERS,
    PMK_COLUMN_TOPIC,
    PMK_COLUMN_GROUPS = PMK_COLUMN_TOPIC,
    PMK_COLUMN_FLAGS,
    PMK_COLUMN_UNIT,
    PMK_COLUMN_SCALE,
    PMK_COLUMN_PMU,
    PMK_COLUMN_ERRATA,
    PMK_COLUMN_COUNTERS_WITHOUT_SMT,
    PMK_COLUMNS,
};

/* How a changed cell is written. From PMK_FORM_TEXT up, the number also says how many bytes of
 * the cell above begin this one. */
enum { PMK_FORM_NULL, PMK_FORM_CHUNK, PMK_FORM_TEXT };

/* The letters of PMK_COLUMN_FLAGS. */
enum {
    PMK_FLAG_PER_PACKAGE = 'p',
    PMK_FLAG_DEPRECATED = 'd',
    PMK_FLAG_EXPERIMENTAL = 'x',
    PMK_FLAG_TAKEN_ALONE = 'a',
};

/* Ends each key and each value of a list of attributes. */
enum { PMK_SEPARATOR = '\x1f' };

/* The offset is included, so that a sound chunk in the wrong place does not pass. */
uint32_t pmk_chunk_checksum(size_t offset, const void *bytes, size_t size);

/* The order of rows: by bytes, with ASCII letters in lower case. */
int pmk_compare_keys(const char *a, const char *b);
