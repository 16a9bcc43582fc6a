#include "render/wrap.h"

#include "base/escape.h"
#include "base/strings.h"

/* The length of as many whole words as fit, and of one word at least. */
static size_t fitting_length(const char *line, size_t length, size_t room)
{
    if (length <= room)
        return length;
    const char *gap = memrchr(line, ' ', room + 1);
    return gap && gap > line ? (size_t)(gap - line) : strcspn(line + 1, " \n") + 1;
}

/* A loop that the compiler turns into vector instructions, for the sake of long lists. */
static bool is_plain(const char *text, size_t length)
{
    unsigned char odd = 0;
    for (size_t i = 0; i < length; i++)
        odd |= (unsigned char)(text[i] - ' ') > '~' - ' ';
    return !odd;
}

void pmk_text_add_wrapped(struct pmk_text *text, const char *words, size_t columns, size_t indent)
{
    enum { LEAST_ROOM = 20 };
    size_t room = columns > indent + LEAST_ROOM ? columns - indent - 1 : SIZE_MAX;
    for (const char *at = words, *end = at; *at;) {
        if (at >= end)
            end = strchrnul(at, '\n');
        size_t length = fitting_length(at, (size_t)(end - at), room);
        if (is_plain(at, length))
            pmk_text_add_bytes(text, at, length);
        else
            pmk_text_add_printable(text, pmk_substring(text->arena, at, length));
        at += length + strspn(at + length, " \n");
        if (*at) {
            pmk_text_add_char(text, '\n');
            pmk_text_repeat(text, ' ', indent);
        }
    }
}

void pmk_text_add_paragraph(struct pmk_text *text, const char *words, size_t columns, size_t indent)
{
    pmk_text_repeat(text, ' ', indent);
    pmk_text_add_wrapped(text, words, columns, indent);
    pmk_text_add_char(text, '\n');
}
