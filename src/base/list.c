#include "base/list.h"

#include <string.h>

void *pmk_list_make_room(struct pmk_arena *arena, void *items, size_t count, size_t *capacity,
                         size_t size)
{
    if (items && count < *capacity) {
        memset((char *)items + count * size, 0, size); /* the list may have been shortened */
        return items;
    }
    size_t room = count < 4 ? 4 : 2 * count;
    if (count > *capacity) /* the items are borrowed, and not ours to resize */
        items = pmk_copy(arena, items, count * size);
    items = pmk_grow(arena, items, count, room, size);
    *capacity = room;
    return items;
}
