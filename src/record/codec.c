#include "record/codec.h"

#include "base/strings.h"

uint64_t pmk_code_below(struct pmk_codec *codec, uint64_t number, uint64_t limit)
{
    number = pmk_code_number(codec, number);
    if (number < limit)
        return number;
    codec->is_bad = true;
    return 0;
}

size_t pmk_code_length(struct pmk_codec *codec, size_t length)
{
    length = pmk_code_number(codec, length);
    if (codec->out || (!codec->is_bad && length <= (size_t)(codec->end - codec->at)))
        return length;
    codec->is_bad = true;
    return 0;
}

void pmk_code_double(struct pmk_codec *codec, double *number)
{
    uint64_t bits;
    memcpy(&bits, number, sizeof bits);
    bits = pmk_code_number(codec, bits);
    if (!codec->out)
        memcpy(number, &bits, sizeof bits);
}

void pmk_code_bytes(struct pmk_codec *codec, const char **bytes, size_t *length)
{
    size_t size = pmk_code_length(codec, *length);
    if (codec->out) {
        pmk_text_add_bytes(codec->out, *bytes, size);
        return;
    }
    *bytes = memcpy(pmk_alloc(codec->arena, size + 1, 1), codec->at, size);
    *length = size;
    codec->at += size;
}

void pmk_code_string(struct pmk_codec *codec, const char **string)
{
    const char *bytes = *string ? *string : "";
    pmk_code_bytes(codec, &bytes, &(size_t){strlen(bytes)});
    if (!codec->out)
        *string = bytes;
}

void pmk_code_optional(struct pmk_codec *codec, const char **string)
{
    if (pmk_code_below(codec, *string != nullptr, 2))
        pmk_code_string(codec, string);
    else if (!codec->out)
        *string = nullptr;
}

void pmk_code_strings(struct pmk_codec *codec, pmk_strings *strings)
{
    PMK_CODE_LIST(codec, *strings);
    PMK_EACH (string, *strings)
        pmk_code_string(codec, string);
}
