/* Memory and other resources that are released together.
 *
 * Allocation never returns null: when memory runs out, control leaves through the innermost
 * pmk_guard. So code that allocates while it holds a descriptor, a mapping or another library's
 * object first hands that to pmk_arena_defer. An arena is for one thread at a time. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct pmk_arena;

/* Runs `work`, and turns running out of memory into an ENOMEM error. Every way into pmukit's code
 * (main, a public call, a thread, another library's callback) goes through one. */
[[nodiscard]] bool pmk_guard(bool (*work)(void *context, struct pmk_error *error), void *context,
                             struct pmk_error *error);

/* Leaves through the innermost guard; for when another library's allocation has failed. */
[[noreturn]] void pmk_out_of_memory(void);

/* With a parent, the new arena is freed with it at the latest. */
[[gnu::returns_nonnull]] struct pmk_arena *pmk_arena_new(struct pmk_arena *parent);

/* Runs the deferred calls, newest first, then frees the children and the memory. Accepts null. */
void pmk_arena_free(struct pmk_arena *arena);

/* As pmk_arena_free, but the arena stays usable. */
void pmk_arena_clear(struct pmk_arena *arena);

/* Calls `release(resource)` when the arena is freed, or at once if memory has run out. */
void pmk_arena_defer(struct pmk_arena *arena, void (*release)(void *), void *resource);

/* Closes the descriptor when the arena is freed. */
void pmk_arena_own_fd(struct pmk_arena *arena, int fd);

/* Zeroed, and aligned for any type. */
[[gnu::returns_nonnull]] void *pmk_alloc(struct pmk_arena *arena, size_t count, size_t size);

/* Moves `used` items into room for `count`; the rest is zeroed. The old copy must not be used. */
[[gnu::returns_nonnull]] void *pmk_grow(struct pmk_arena *arena, void *items, size_t used,
                                        size_t count, size_t size);

[[gnu::returns_nonnull]] void *pmk_copy(struct pmk_arena *arena, const void *bytes, size_t size);

#define pmk_new(arena, type) ((type *)pmk_alloc(arena, 1, sizeof(type)))
#define pmk_array(arena, type, count) ((type *)pmk_alloc(arena, count, sizeof(type)))

static inline void pmk_arena_cleanup(struct pmk_arena **arena)
{
    pmk_arena_free(*arena);
}

/* Declares an arena that lasts until the end of the scope. */
#define PMK_SCRATCH(name, parent) \
    [[gnu::cleanup(pmk_arena_cleanup)]] struct pmk_arena *name = pmk_arena_new(parent)
