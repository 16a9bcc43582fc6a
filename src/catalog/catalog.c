/* Opens a catalog: its header, and the root chunk that lists its sources, tables and map. */
#include "catalog/catalog.h"

#include "base/strings.h"
#include "catalog/cursor.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

static constexpr char remedy[] = "make a new one with 'pmukit catalog update'";

static const char *string_or_null(struct pmk_cursor *cursor)
{
    const char *string = pmk_cursor_string(cursor);
    return *string ? string : nullptr;
}

static void read_sources(struct pmk_catalog *catalog, struct pmk_cursor *root)
{
    catalog->sources.count = pmk_cursor_count(root);
    catalog->sources.items =
        pmk_array(catalog->arena, struct pmk_catalog_source, catalog->sources.count);
    PMK_EACH (source, catalog->sources) {
        source->name = pmk_cursor_string(root);
        source->licence = string_or_null(root);
        source->layer = (enum pmk_layer)pmk_cursor_below(root, PMK_LAYER_USER + 1);
        source->details = pmk_attributes_unpack(catalog->arena, pmk_cursor_string(root));
    }
}

static void read_tables(struct pmk_catalog *catalog, struct pmk_cursor *root)
{
    catalog->tables.count = pmk_cursor_count(root);
    catalog->tables.items =
        pmk_array(catalog->arena, struct pmk_catalog_table, catalog->tables.count);
    PMK_EACH (table, catalog->tables) {
        table->catalog = catalog;
        table->source = pmk_cursor_below(root, catalog->sources.count);
        if (catalog->damaged)
            return;
        table->origin.layer = catalog->sources.items[table->source].layer;
        table->origin.source = catalog->sources.items[table->source].name;
        table->origin.model = string_or_null(root);
        table->origin.version = string_or_null(root);
        table->architecture = string_or_null(root);
        table->mapped = pmk_cursor_below(root, 2);
        table->conditions = pmk_attributes_unpack(catalog->arena, pmk_cursor_string(root));
        for (size_t kind = 0; kind < PMK_SECTION_KINDS; kind++)
            table->sections[kind].directory = pmk_cursor_below(root, catalog->size);
    }
}

static void read_rows(struct pmk_catalog *catalog, struct pmk_cursor *root)
{
    catalog->rows.count = pmk_cursor_count(root);
    catalog->rows.items = pmk_array(catalog->arena, struct pmk_catalog_row, catalog->rows.count);
    PMK_EACH (row, catalog->rows) {
        row->pattern = pmk_cursor_string(root);
        row->version = string_or_null(root);
        row->table = &catalog->tables.items[pmk_cursor_below(root, catalog->tables.count)];
    }
}

bool pmk_catalog_sound(const struct pmk_catalog *catalog, struct pmk_error *error)
{
    if (catalog->damaged)
        return pmk_fail(error, EBADMSG, "the catalog %s is damaged; %s", catalog->name, remedy);
    return true;
}

bool pmk_catalog_open(struct pmk_arena *arena, const char *name, const void *bytes, size_t size,
                      struct pmk_catalog **catalog, struct pmk_error *error)
{
    struct pmk_catalog_header header;
    if (size < sizeof header || memcmp(bytes, PMK_CATALOG_MAGIC, sizeof header.magic) != 0)
        return pmk_fail(error, EBADMSG, "%s is not a pmukit catalog; %s", name, remedy);
    memcpy(&header, bytes, sizeof header);
    if (le32toh(header.format) != PMK_CATALOG_FORMAT)
        return pmk_fail(error, EBADMSG,
                        "the catalog %s has format %u, and this pmukit reads %d; %s", name,
                        le32toh(header.format), PMK_CATALOG_FORMAT, remedy);
    struct pmk_catalog *opened = pmk_new(arena, struct pmk_catalog);
    *opened = (struct pmk_catalog){arena, name, bytes, size, le32toh(header.size) != size};
    struct pmk_cursor root = pmk_cursor_open(opened, le32toh(header.root));
    read_sources(opened, &root);
    read_tables(opened, &root);
    read_rows(opened, &root);
    opened->descriptions = pmk_cursor_below(&root, size);
    if (!pmk_catalog_sound(opened, error))
        return false;
    *catalog = opened;
    return true;
}

struct mapping {
    void *bytes;
    size_t size;
};

static void unmap(void *resource)
{
    struct mapping *mapping = resource;
    munmap(mapping->bytes, mapping->size);
}

bool pmk_catalog_map(struct pmk_arena *arena, const char *path, struct pmk_catalog **catalog,
                     struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot read the catalog %s: %m", path);
    pmk_arena_own_fd(scratch, fd);
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > PMK_CATALOG_MAX_SIZE)
        return pmk_fail(error, EBADMSG, "%s is not a pmukit catalog; %s", path, remedy);
    struct mapping *mapping = pmk_new(arena, struct mapping);
    mapping->size = (size_t)status.st_size;
    mapping->bytes = mmap(nullptr, mapping->size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping->bytes == MAP_FAILED)
        return pmk_fail(error, errno, "cannot read the catalog %s: %m", path);
    pmk_arena_defer(arena, unmap, mapping);
    return pmk_catalog_open(arena, pmk_string(arena, path), mapping->bytes, mapping->size, catalog,
                            error);
}
