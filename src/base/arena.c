#include "base/arena.h"

#include <errno.h>
#include <setjmp.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Larger allocations get a block of their own, which can be resized in place. Under ASan every
 * allocation does, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { LARGEST_SHARED = 0 };
#else
enum { LARGEST_SHARED = 2048 };
#endif
/* Most arenas stay small, and several of their first blocks fit in a page. */
enum { FIRST_BLOCK = 1024, SHARED_BLOCK = 16 * 1024, ALIGNMENT = alignof(max_align_t) };

struct block {
    struct block *next, **link;
    alignas(max_align_t) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
};

struct pmk_arena {
    struct block *blocks;
    char *free;
    size_t room;
    struct deferred *deferred;
    struct pmk_arena *children, *sibling, **link;
};

static thread_local jmp_buf *innermost_guard;

bool pmk_guard(bool (*work)(void *context, struct pmk_error *error), void *context,
               struct pmk_error *error)
{
    jmp_buf *outer = innermost_guard;
    jmp_buf here;
    if (setjmp(here)) {
        innermost_guard = outer;
        return pmk_fail(error, ENOMEM, "out of memory");
    }
    innermost_guard = &here;
    bool done = work(context, error);
    innermost_guard = outer;
    return done;
}

void pmk_out_of_memory(void)
{
    if (!innermost_guard)
        abort();
    longjmp(*innermost_guard, 1);
}

struct pmk_arena *pmk_arena_new(struct pmk_arena *parent)
{
    struct pmk_arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        pmk_out_of_memory();
    if (parent) {
        arena->sibling = parent->children;
        if (arena->sibling)
            arena->sibling->link = &arena->sibling;
        arena->link = &parent->children;
        parent->children = arena;
    }
    return arena;
}

void pmk_arena_clear(struct pmk_arena *arena)
{
    /* Deferred calls go first, since they may use memory of the children. */
    for (struct deferred *call; (call = arena->deferred);) {
        arena->deferred = call->next;
        call->release(call->resource);
        free(call);
    }
    for (struct pmk_arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        pmk_arena_clear(child);
        free(child);
    }
    for (struct block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct pmk_arena){.sibling = arena->sibling, .link = arena->link};
}

void pmk_arena_free(struct pmk_arena *arena)
{
    if (!arena)
        return;
    pmk_arena_clear(arena);
    if (arena->link)
        *arena->link = arena->sibling;
    if (arena->sibling)
        arena->sibling->link = arena->link;
    free(arena);
}

void pmk_arena_defer(struct pmk_arena *arena, void (*release)(void *), void *resource)
{
    struct deferred *call = malloc(sizeof *call);
    if (!call) {
        release(resource);
        pmk_out_of_memory();
    }
    *call = (struct deferred){arena->deferred, release, resource};
    arena->deferred = call;
}

static void close_fd(void *fd)
{
    close((int)(intptr_t)fd);
}

void pmk_arena_own_fd(struct pmk_arena *arena, int fd)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a number carried in a pointer */
    pmk_arena_defer(arena, close_fd, (void *)(intptr_t)fd);
}

static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 4)
        pmk_out_of_memory();
    return bytes;
}

static void *link_block(struct block *block, struct block *next, struct block **link)
{
    if (!block)
        pmk_out_of_memory();
    block->next = next;
    block->link = link;
    *link = block;
    if (next)
        next->link = &block->next;
    return block->bytes;
}

static bool has_own_block(size_t bytes)
{
    return bytes > LARGEST_SHARED || LARGEST_SHARED == 0;
}

void *pmk_alloc(struct pmk_arena *arena, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    if (has_own_block(bytes))
        return link_block(calloc(1, sizeof(struct block) + bytes), arena->blocks, &arena->blocks);
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes >= arena->room) {
        /* Not calloc: a page that is never used should never be touched. */
        size_t room = arena->free || bytes >= FIRST_BLOCK ? SHARED_BLOCK : FIRST_BLOCK;
        arena->free =
            link_block(malloc(sizeof(struct block) + room), arena->blocks, &arena->blocks);
        arena->room = room;
    }
    char *memory = arena->free;
    arena->free += bytes;
    arena->room -= bytes;
    return memset(memory, 0, bytes);
}

void *pmk_grow(struct pmk_arena *arena, void *items, size_t used, size_t count, size_t size)
{
    size_t kept = used * size, bytes = bytes_for(count, size);
    if (!items)
        return pmk_alloc(arena, count, size);
    if (!has_own_block(kept))
        return memcpy(pmk_alloc(arena, count, size), items, kept);
    struct block *old = (struct block *)((char *)items - offsetof(struct block, bytes));
    struct block *block = realloc(old, sizeof *old + bytes);
    if (!block)
        pmk_out_of_memory();
    char *moved = link_block(block, block->next, block->link);
    memset(moved + kept, 0, bytes - kept);
    return moved;
}

void *pmk_copy(struct pmk_arena *arena, const void *bytes, size_t size)
{
    void *copy = pmk_alloc(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}
