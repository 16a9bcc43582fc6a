#include "base/escape.h"

size_t pmk_utf8_length(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    /* These limits rule out overlong forms, surrogates and what lies past U+10FFFF. */
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (bytes[i] < low || bytes[i] > high)
            return 0;
    return length;
}

/* The length of a character that no terminal acts on, or 0. */
static size_t printable_length(const char *at)
{
    unsigned char first = (unsigned char)at[0];
    bool control = first < ' ' || first == 0x7f || (first == 0xc2 && (unsigned char)at[1] < 0xa0);
    return control ? 0 : pmk_utf8_length(at);
}

void pmk_text_add_json(struct pmk_text *text, const char *string)
{
    pmk_text_add_char(text, '"');
    for (const char *at = string;; at++) {
        const char *plain = at;
        for (size_t length; *at != '"' && *at != '\\' && (length = printable_length(at));)
            at += length;
        pmk_text_add_bytes(text, plain, (size_t)(at - plain));
        if (!*at)
            break;
        if (*at == '"' || *at == '\\')
            pmk_text_add_bytes(text, (char[]){'\\', *at}, 2);
        else if (pmk_utf8_length(at) == 0)
            pmk_text_add(text, "\\ufffd");
        else
            pmk_text_printf(text, "\\u%04x", (unsigned char)*(at += pmk_utf8_length(at) - 1));
    }
    pmk_text_add_char(text, '"');
}

void pmk_text_add_printable(struct pmk_text *text, const char *string)
{
    for (const char *at = string;; at++) {
        const char *plain = at;
        for (size_t length; (length = printable_length(at));)
            at += length;
        pmk_text_add_bytes(text, plain, (size_t)(at - plain));
        if (!*at)
            break;
        pmk_text_printf(text, "\\x%02x", (unsigned char)*at);
    }
}

void pmk_text_add_shell_word(struct pmk_text *text, const char *word)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    bool is_plain = *word && !word[strspn(word, safe)];
    pmk_text_add(text, is_plain ? " " : " '");
    for (; *word; word++)
        if (*word == '\'')
            pmk_text_add(text, "'\\''");
        else
            pmk_text_add_char(text, *word);
    pmk_text_add(text, is_plain ? "" : "'");
}
