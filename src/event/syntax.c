#include "event/syntax.h"

#include "base/escape.h"
#include "base/strings.h"

#include <errno.h>

struct reader {
    struct pmk_arena *arena;
    const char *at;
    struct pmk_fault *fault;
};

static void skip_blanks(struct reader *reader)
{
    reader->at += strspn(reader->at, " \t\r\n");
}

static bool take(struct reader *reader, char wanted)
{
    skip_blanks(reader);
    if (*reader->at != wanted)
        return false;
    reader->at++;
    return true;
}

static bool is_alphanumeric(char character)
{
    char lower = pmk_ascii_lower(character);
    return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9');
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_alphanumeric(at[length]) || (at[length] && strchr("_.-*?[]!+", at[length])))
        length++;
    return length;
}

static bool expected(struct reader *reader, const char *what)
{
    if (!*reader->at)
        return pmk_fault(reader->fault, reader->at, EINVAL, "expected %s, but the text ends", what);
    return pmk_fault(reader->fault, reader->at, EINVAL, "expected %s, but found '%.*s'", what,
                     (int)(pmk_utf8_length(reader->at) ?: 1), reader->at);
}

static const char *take_text(struct reader *reader, size_t length)
{
    reader->at += length;
    return pmk_substring(reader->arena, reader->at - length, length);
}

static bool read_word(struct reader *reader, const char *what, const char **word)
{
    skip_blanks(reader);
    *word = take_text(reader, word_length(reader->at));
    return **word || expected(reader, what);
}

static bool read_value(struct reader *reader, const char **value)
{
    skip_blanks(reader);
    if (*reader->at != '\'' && *reader->at != '"') {
        *value = take_text(reader, strcspn(reader->at, ",/{} \t\r\n"));
        return **value || expected(reader, "a value");
    }
    const char *open = reader->at++, *close = strchr(reader->at, *open);
    if (!close)
        return pmk_fault(reader->fault, open, EINVAL, "this quote is never closed");
    *value = take_text(reader, (size_t)(close - reader->at));
    reader->at++;
    return **value || pmk_fault(reader->fault, open, EINVAL, "the value is empty");
}

static bool read_terms(struct reader *reader, char end, pmk_terms *terms)
{
    skip_blanks(reader);
    if (*reader->at == end)
        return true;
    do {
        struct pmk_term *term = pmk_push(reader->arena, terms);
        skip_blanks(reader);
        term->at = reader->at;
        if (!read_word(reader, "a term", &term->key) ||
            (take(reader, '=') && !read_value(reader, &term->value)))
            return false;
    } while (take(reader, ','));
    return *reader->at == end || expected(reader, end ? "',' or the closing '/'" : "','");
}

bool pmk_syntax_read_terms(struct pmk_arena *arena, const char *text, pmk_terms *terms,
                           struct pmk_fault *fault)
{
    return read_terms(&(struct reader){arena, text, fault}, '\0', terms);
}

/* ADDRESS[/LENGTH][:ACCESS]. A slash before a letter starts the terms, and a colon before any
 * letter but r, w and x the modifiers. */
static size_t breakpoint_length(const char *start)
{
    const char *at = start + word_length(start);
    if (at[0] == '/' && at[1] >= '0' && at[1] <= '9')
        at += 1 + word_length(at + 1);
    if (at[0] == ':' && at[1] && strchr("rwx", at[1]))
        at += 1 + word_length(at + 1);
    return (size_t)(at - start);
}

static void read_tail(struct reader *reader, struct pmk_written *event)
{
    if (*reader->at != ':')
        return;
    const char *start = reader->at + 1;
    size_t length = pmk_equal(event->head, "mem") ? breakpoint_length(start) : word_length(start);
    if (!length || (pmk_modifiers_spelt(start, length) && start[length] != ':'))
        return;
    reader->at = start;
    event->tail = take_text(reader, length);
}

/* The colon may be left out after a slash or a brace. */
static bool read_letters(struct reader *reader, const char **letters, size_t *length)
{
    bool announced = *reader->at == ':';
    reader->at += announced;
    *letters = reader->at;
    *length = word_length(reader->at);
    reader->at += *length;
    return *length || !announced || expected(reader, "modifiers after ':'");
}

static bool read_event(struct reader *reader, struct pmk_written *event)
{
    struct pmk_arena *arena = reader->arena;
    skip_blanks(reader);
    event->at = reader->at;
    if (!read_word(reader, "an event", &event->head))
        return false;
    read_tail(reader, event);
    if (*reader->at == '/') {
        const char *inner = ++reader->at;
        if (!read_terms(reader, '/', &event->terms))
            return false;
        event->inner = pmk_substring(arena, inner, (size_t)(reader->at++ - inner));
    }
    event->plain = pmk_substring(arena, event->at, (size_t)(reader->at - event->at));
    const char *letters;
    size_t length;
    if (!read_letters(reader, &letters, &length))
        return false;
    event->letters = pmk_substring(arena, letters, length);
    event->whole = pmk_substring(arena, event->at, (size_t)(reader->at - event->at));
    return pmk_modifiers_add(&event->modifiers, letters, length, reader->fault);
}

/* After the opening brace. */
static bool read_group(struct reader *reader, size_t number, pmk_written_list *list)
{
    const char *open = reader->at - 1, *letters;
    size_t first = list->count, length;
    do {
        if (take(reader, '{'))
            return pmk_fault(reader->fault, reader->at - 1, EINVAL, "a group cannot hold a group");
        struct pmk_written *event = pmk_push(reader->arena, list);
        event->braces = number;
        if (!read_event(reader, event))
            return false;
    } while (take(reader, ','));
    if (!*reader->at)
        return pmk_fault(reader->fault, open, EINVAL, "this '{' is never closed");
    if (!take(reader, '}'))
        return expected(reader, "',' or '}'");
    if (!read_letters(reader, &letters, &length))
        return false;
    for (size_t i = first; i < list->count; i++) {
        list->items[i].own_modifiers = list->items[i].modifiers;
        if (!pmk_modifiers_add(&list->items[i].modifiers, letters, length, reader->fault))
            return false;
    }
    return true;
}

bool pmk_syntax_read_list(struct pmk_arena *arena, const char *text, pmk_written_list *list,
                          struct pmk_fault *fault)
{
    struct reader reader = {arena, text, fault};
    size_t groups = 0;
    do {
        skip_blanks(&reader);
        size_t group_name = word_length(reader.at); /* perf allows one, and never shows it */
        if (reader.at[group_name] == '{') {
            reader.at += group_name + 1;
            if (!read_group(&reader, ++groups, list))
                return false;
        } else if (!read_event(&reader, pmk_push(arena, list))) {
            return false;
        }
    } while (take(&reader, ','));
    return !*reader.at || expected(&reader, "',' between events");
}
