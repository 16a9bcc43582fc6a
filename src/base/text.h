/* A growing piece of text: `struct pmk_text text = {arena};`. The same in every locale. */
#pragma once

#include "base/arena.h"

#include <locale.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

struct pmk_text {
    struct pmk_arena *arena;
    char *bytes;
    size_t length, capacity; /* set length to 0 to use the room again */
};

void pmk_text_grow(struct pmk_text *text, size_t more);

/* Where the next `more` bytes and a terminator can be written; the caller adds to length. */
[[gnu::returns_nonnull]] static inline char *pmk_text_room(struct pmk_text *text, size_t more)
{
    if (text->capacity - text->length <= more)
        pmk_text_grow(text, more);
    return text->bytes + text->length;
}

static inline void pmk_text_add_bytes(struct pmk_text *text, const void *bytes, size_t length)
{
    memcpy(pmk_text_room(text, length), bytes, length);
    text->length += length;
}

static inline void pmk_text_add(struct pmk_text *text, const char *string)
{
    pmk_text_add_bytes(text, string, strlen(string));
}

static inline void pmk_text_add_char(struct pmk_text *text, char character)
{
    pmk_text_add_bytes(text, &character, 1);
}

void pmk_text_repeat(struct pmk_text *text, char character, size_t count);
[[gnu::format(printf, 2, 3)]] void pmk_text_printf(struct pmk_text *text, const char *format, ...);
[[gnu::format(printf, 2, 0)]] void pmk_text_vprintf(struct pmk_text *text, const char *format,
                                                    va_list arguments);

/* As "%lu" and "%.*f" (at most 9 decimals), but quick enough for every row of every interval. */
void pmk_text_add_unsigned(struct pmk_text *text, uint64_t number);
void pmk_text_add_fixed(struct pmk_text *text, double number, int decimals);

/* The text so far, terminated. Adding more may move it. */
[[gnu::returns_nonnull]] char *pmk_text_string(struct pmk_text *text);

locale_t pmk_c_locale(void);
