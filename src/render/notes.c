#include "render/notes.h"

#include "base/strings.h"

size_t pmk_notes_number(struct pmk_notes *notes, const char *sentence, bool *is_new)
{
    struct pmk_map_entry *entry = pmk_map_put(&notes->said, sentence, strlen(sentence), is_new);
    if (*is_new)
        entry->index = notes->said.count;
    return entry->index;
}

const char *pmk_notes_news(struct pmk_notes *notes, pmk_strings sentences)
{
    pmk_strings news = {};
    PMK_EACH (sentence, sentences) {
        bool is_new;
        (void)pmk_notes_number(notes, *sentence, &is_new);
        if (is_new)
            *pmk_push(notes->said.arena, &news) = *sentence;
    }
    return news.count ? pmk_join(notes->said.arena, news, " | ") : nullptr;
}
