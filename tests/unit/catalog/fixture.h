/* Small trees of definitions, written to a temporary folder and compiled. */
#pragma once

#include "base/file.h"
#include "base/strings.h"
#include "support/unit.h"
#include "vendor/tree.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

/* A list of them ends with a null path. In the content, ' stands for ". */
struct file {
    const char *path, *content;
};

static inline int remove_one(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static inline void remove_folder(void *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static inline const char *write_folder(struct pmk_arena *arena, const struct file *files)
{
    char *folder = pmk_string(arena, "/tmp/pmukit-test-XXXXXX");
    assert_that(mkdtemp(folder));
    pmk_arena_defer(arena, remove_folder, folder);
    for (; files->path; files++) {
        char *path = pmk_format(arena, "%s/%s", folder, files->path);
        for (char *slash = path + strlen(folder) + 1; (slash = strchr(slash, '/')); slash++)
            mkdir(pmk_substring(arena, path, (size_t)(slash - path)), 0700);
        char *content = pmk_string(arena, files->content);
        for (char *quote = content; (quote = strchr(quote, '\''));)
            *quote = '"';
        struct pmk_error error;
        assert_done(pmk_file_replace(path, content, strlen(content), &error), error);
    }
    return folder;
}

static inline struct pmk_tree compile(struct pmk_arena *arena, enum pmk_layer layer,
                                      const struct file *files)
{
    struct pmk_tree tree = {arena};
    struct pmk_error error;
    assert_done(pmk_tree_read(&tree, write_folder(arena, files), layer, &error), error);
    pmk_tree_compile(&tree);
    return tree;
}

static inline struct pmk_text catalog_of(struct pmk_arena *arena, enum pmk_layer layer,
                                         const struct file *files)
{
    struct pmk_tree tree = compile(arena, layer, files);
    require(!tree.problems.count, "%s", pmk_problem_message(arena, tree.problems.items));
    struct pmk_text catalog = {arena};
    struct pmk_error error;
    assert_done(pmk_tree_write(&tree, &catalog, &error), error);
    return catalog;
}

static inline struct pmk_machine *test_machine(struct pmk_arena *arena, const char *name)
{
    struct pmk_machine *machine;
    struct pmk_error error;
    const char *path = pmk_format(arena, "tests/machines/%s.machine", name);
    assert_done(pmk_machine_load(arena, path, &machine, &error), error);
    return machine;
}

static inline void add_layer(struct pmk_arena *arena, struct pmk_definitions *definitions,
                             enum pmk_layer layer, const struct file *files)
{
    struct pmk_text catalog = catalog_of(arena, layer, files);
    struct pmk_error error;
    assert_done(pmk_definitions_add(definitions, catalog.bytes, catalog.length, &error), error);
}

#define FILES(...) ((const struct file[]){__VA_ARGS__, {}})

#define assert_text(got, expected) \
    require(pmk_equal(got, expected), "'%s' is not '%s'", (got) ? (got) : "(null)", expected)
