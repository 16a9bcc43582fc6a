/* Growing arrays in an arena. A zeroed list is empty. */
#pragma once

#include "base/arena.h"

#include <stdlib.h>

/* Give one a name with typedef to pass it around. */
#define PMK_LIST(type)          \
    struct {                    \
        typeof(type) *items;    \
        size_t count, capacity; \
    }

typedef PMK_LIST(const char *) pmk_strings;
typedef PMK_LIST(size_t) pmk_indices;

/* Appends a zeroed item and returns its address. Pointers to earlier items become invalid, so
 * the value stored must not come from a call that appends to the same list. */
#define pmk_push(arena, list)                                                                   \
    ((list)->items = pmk_list_make_room(arena, (list)->items, (list)->count, &(list)->capacity, \
                                        sizeof *(list)->items),                                 \
     &(list)->items[(list)->count++])

/* Loops with `item` pointing at each item of anything that has `items` and `count`. */
#define PMK_EACH(item, list)                                                                     \
    for (typeof(*(list).items) *item = (list).items; item && item < (list).items + (list).count; \
         item++)

#define PMK_COUNT(array) (sizeof(array) / sizeof *(array))

#define pmk_sort(list, compare) \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

[[gnu::returns_nonnull]] void *pmk_list_make_room(struct pmk_arena *arena, void *items,
                                                  size_t count, size_t *capacity, size_t size);
