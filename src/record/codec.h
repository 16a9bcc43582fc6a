/* The fields of a recording. Each call either writes its field or reads it, so that one function
 * states a structure's format for both directions. */
#pragma once

#include "base/list.h"
#include "base/text.h"

struct pmk_codec {
    struct pmk_text *out; /* null when reading */
    /* A read past the end, or of a value out of range, sets `is_bad` and gives zero. */
    const unsigned char *at, *end;
    struct pmk_arena *arena; /* of what is read */
    bool is_bad;
};

/* Seven bits a byte, the lowest first. Returns the number, as written or as read. */
static inline uint64_t pmk_code_number(struct pmk_codec *codec, uint64_t number)
{
    if (codec->out) {
        char *start = pmk_text_room(codec->out, 10), *to = start;
        uint64_t rest = number;
        for (; rest >= 0x80; rest >>= 7)
            *to++ = (char)(rest | 0x80);
        *to++ = (char)rest;
        codec->out->length += (size_t)(to - start);
        return number;
    }
    number = 0;
    for (unsigned shift = 0; shift < 64 && codec->at < codec->end; shift += 7) {
        number |= (uint64_t)(*codec->at & 0x7f) << shift;
        if (*codec->at++ < 0x80)
            return number;
    }
    codec->is_bad = true;
    return 0;
}

/* A number as its difference from a guess, so that a near miss either way is short. */
static inline uint64_t pmk_code_near(struct pmk_codec *codec, uint64_t number, uint64_t guess)
{
    uint64_t step = number - guess;
    uint64_t folded = pmk_code_number(codec, step << 1 ^ -(step >> 63));
    return guess + (folded >> 1 ^ -(folded & 1));
}

uint64_t pmk_code_below(struct pmk_codec *codec, uint64_t number, uint64_t limit);

/* The length of a list whose items each take a byte or more. */
size_t pmk_code_length(struct pmk_codec *codec, size_t length);

/* These change their field only when reading. */
void pmk_code_double(struct pmk_codec *codec, double *number);
void pmk_code_bytes(struct pmk_codec *codec, const char **bytes, size_t *length);
void pmk_code_optional(struct pmk_codec *codec, const char **string); /* may be null */
void pmk_code_string(struct pmk_codec *codec, const char **string);
void pmk_code_strings(struct pmk_codec *codec, pmk_strings *strings);

/* For a field that is a flag, an enumeration or an integer from 0 to below `limit`. */
#define PMK_CODE(codec, field, limit)                                       \
    do {                                                                    \
        uint64_t coded = pmk_code_below(codec, (uint64_t)(field), (limit)); \
        if (!(codec)->out)                                                  \
            (field) = (typeof(field))coded;                                 \
    } while (0)

#define PMK_CODE_FLAG(codec, field) PMK_CODE(codec, field, 2)

/* Codes a list's length, and when reading gives it that many zeroed items. */
#define PMK_CODE_LIST(codec, list)                                                           \
    do {                                                                                     \
        size_t length = pmk_code_length(codec, (list).count);                                \
        if (!(codec)->out)                                                                   \
            (list) = (typeof(list)){pmk_alloc((codec)->arena, length, sizeof *(list).items), \
                                    length, length};                                         \
    } while (0)
