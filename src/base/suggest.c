#include "base/suggest.h"

#include "base/strings.h"
#include "base/text.h"

enum { LONGEST_NAME = 200, SHORTEST_PART = 4 };

static char fold(char letter)
{
    return (char)(letter == '-' || letter == '.' ? '_' : pmk_ascii_lower(letter));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_NAME + 1] = {};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void pmk_suggester_offer(struct pmk_suggester *suggester, const char *name)
{
    size_t typed = strlen(suggester->typed), length = strlen(name), allowed = 1 + typed / 5;
    if (typed > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = SIZE_MAX;
    if (length <= typed + allowed && typed <= length + allowed)
        distance = edit_distance(suggester->typed, typed, name, length);
    if (distance > allowed) {
        if (typed < SHORTEST_PART || !strcasestr(name, suggester->typed))
            return;
        distance = allowed + 1 + length - typed; /* a part of a name ranks below any slip */
    }
    struct pmk_suggestion *best = suggester->best;
    size_t at = 0;
    for (;
         at < least(suggester->count, PMK_COUNT(suggester->best)) && best[at].distance <= distance;
         at++)
        if (pmk_equal_any_case(best[at].name, name))
            return;
    if (at == PMK_COUNT(suggester->best))
        return;
    suggester->count = least(suggester->count + 1, PMK_COUNT(suggester->best));
    memmove(&best[at + 1], &best[at], (suggester->count - 1 - at) * sizeof *best);
    best[at] = (struct pmk_suggestion){name, distance};
}

const char *pmk_suggester_hint(struct pmk_arena *arena, const struct pmk_suggester *suggester)
{
    struct pmk_text hint = {arena};
    for (size_t i = 0; i < least(suggester->count, PMK_COUNT(suggester->best)); i++) {
        bool last = i + 1 == suggester->count;
        pmk_text_printf(&hint, "%s%s%s",
                        i == 0 ? "; did you mean "
                        : last ? " or "
                               : ", ",
                        suggester->best[i].name, last ? "?" : "");
    }
    return pmk_text_string(&hint);
}
