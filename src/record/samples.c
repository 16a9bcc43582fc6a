/* The format of layouts and samples. */
#include "base/strings.h"
#include "record/format.h"

#include <limits.h>

static bool same_site(const struct pmk_site *a, const struct pmk_site *b)
{
    return a->cpu == b->cpu && a->thread == b->thread &&
           pmk_equal(a->thread_name, b->thread_name) && pmk_equal(a->cgroup, b->cgroup);
}

static bool same_counter(const struct pmk_counter *a, const struct pmk_counter *b)
{
    return a->event == b->event && a->group == b->group && a->site == b->site;
}

static void code_site(struct pmk_codec *codec, struct pmk_site *site)
{
    site->cpu = (int)pmk_code_below(codec, (uint64_t)site->cpu + 1, PMK_MAX_CPUS + 1) - 1;
    site->thread = (int)pmk_code_below(codec, (uint64_t)site->thread + 1, INT_MAX) - 1;
    pmk_code_optional(codec, &site->thread_name);
    pmk_code_optional(codec, &site->cgroup);
    PMK_CODE_FLAG(codec, site->transient);
}

static void code_counter(struct pmk_codec *codec, const struct pmk_layout *layout,
                         struct pmk_counter *counter)
{
    pmk_events events = layout->plan->query->events;
    PMK_CODE(codec, counter->event, events.count);
    PMK_CODE(codec, counter->group, layout->plan->groups.count);
    PMK_CODE(codec, counter->site, layout->sites.count);
    counter->encoding = pmk_code_encoding_of(codec, events, counter->event, counter->encoding);
    pmk_code_optional(codec, &counter->refusal);
    PMK_CODE_FLAG(codec, counter->user_only);
}

static const char *keep(struct pmk_codec *codec, const char *text)
{
    return text ? pmk_string(codec->arena, text) : nullptr;
}

/* Each change starts with its place in the list, from 1, and a 0 ends them. */
static bool write_changes(struct pmk_codec *codec, struct pmk_layout *known,
                          const struct pmk_layout *current)
{
    size_t start = codec->out->length;
    for (size_t i = 0; i < current->sites.count; i++) {
        struct pmk_site site = current->sites.items[i];
        if (i < known->sites.count && same_site(&known->sites.items[i], &site))
            continue;
        site.thread_name = keep(codec, site.thread_name);
        site.cgroup = keep(codec, site.cgroup);
        *(i < known->sites.count ? &known->sites.items[i] : pmk_push(codec->arena, &known->sites)) =
            site;
        (void)pmk_code_number(codec, i + 1);
        code_site(codec, &site);
    }
    (void)pmk_code_number(codec, 0);
    for (size_t i = 0; i < current->counters.count; i++) {
        const struct pmk_counter *counter = &current->counters.items[i];
        bool is_new = i == known->counters.count;
        struct pmk_counter *copy =
            is_new ? pmk_push(codec->arena, &known->counters) : &known->counters.items[i];
        codec->is_bad |= !is_new && !same_counter(copy, counter);
        if (!is_new && copy->user_only == counter->user_only &&
            (copy->refusal == counter->refusal || pmk_equal(copy->refusal, counter->refusal)))
            continue;
        *copy = *counter;
        copy->refusal = keep(codec, counter->refusal);
        (void)pmk_code_number(codec, i + 1);
        code_counter(codec, known, copy);
    }
    (void)pmk_code_number(codec, 0);
    return codec->out->length > start + 2;
}

static void read_changes(struct pmk_codec *codec, struct pmk_layout *known)
{
    for (size_t place; (place = pmk_code_below(codec, 0, known->sites.count + 2));) {
        struct pmk_site site = {};
        code_site(codec, &site);
        if (codec->is_bad)
            return;
        if (place > known->sites.count)
            (void)pmk_push(codec->arena, &known->sites);
        /* What has been worked out from a site or a counter stays true. */
        else if (site.cpu != known->sites.items[place - 1].cpu)
            codec->is_bad = true;
        if (!codec->is_bad)
            known->sites.items[place - 1] = site;
    }
    for (size_t place; (place = pmk_code_below(codec, 0, known->counters.count + 2));) {
        struct pmk_counter counter = {};
        code_counter(codec, known, &counter);
        if (codec->is_bad)
            return;
        if (place > known->counters.count)
            *pmk_push(codec->arena, &known->counters) = counter;
        known->counters.items[place - 1].refusal = counter.refusal;
        known->counters.items[place - 1].user_only = counter.user_only;
    }
}

bool pmk_code_layout(struct pmk_codec *codec, struct pmk_layout *known,
                     const struct pmk_layout *current)
{
    if (current)
        return write_changes(codec, known, current);
    read_changes(codec, known);
    return true;
}

/* Like numbers lie together, and each is guessed from the likeliest: a count from the same
 * counter's last, and a time from the counter before, which is often of the same group. */
static void code_readings(struct pmk_codec *codec, struct pmk_reading *last,
                          const struct pmk_reading *new, size_t count, uint64_t duration)
{
    for (size_t i = 0; i < count; i++)
        last[i].count = pmk_code_near(codec, new[i].count, last[i].count);
    uint64_t guess = duration;
    for (size_t i = 0; i < count; i++)
        guess = last[i].enabled = pmk_code_near(codec, new[i].enabled, guess);
    guess = 0;
    for (size_t i = 0; i < count; i++) {
        guess = pmk_code_near(codec, new[i].enabled - new[i].running, guess);
        last[i].running = last[i].enabled - guess;
    }
}

static void code_troubles(struct pmk_codec *codec, struct pmk_reading *last,
                          const struct pmk_reading *new, size_t count)
{
    size_t troubled = 0;
    for (size_t i = 0; i < count; i++) {
        troubled += new[i].trouble != PMK_NO_TROUBLE;
        last[i].trouble = codec->out ? new[i].trouble : PMK_NO_TROUBLE;
    }
    if (!pmk_code_below(codec, troubled > 0, 2))
        return;
    for (size_t i = 0; i < count; i++)
        PMK_CODE(codec, last[i].trouble, PMK_TROUBLES);
}

void pmk_code_sample(struct pmk_codec *codec, const struct pmk_layout *layout,
                     struct pmk_sample *last, const struct pmk_sample *sample)
{
    const struct pmk_sample *new = sample ? sample : last;
    last->duration = pmk_code_near(codec, new->duration, last->duration);
    last->end = pmk_code_near(codec, new->end, last->end + last->duration);
    last->has_cpu_times = pmk_code_below(codec, new->has_cpu_times, 2);
    last->user_time = pmk_code_number(codec, new->user_time);
    last->system_time = pmk_code_number(codec, new->system_time);
    last->run = (uint32_t)pmk_code_below(codec, new->run, UINT32_MAX);
    last->passes_done =
        (uint32_t)pmk_code_below(codec, new->passes_done, layout->plan->pass_count + 1);
    size_t count = pmk_code_below(codec, new->readings.count, layout->counters.count + 1);
    while (last->readings.count < count)
        *pmk_push(codec->arena, &last->readings) = (struct pmk_reading){};
    last->readings.count = count;
    code_readings(codec, last->readings.items, new->readings.items, count, last->duration);
    code_troubles(codec, last->readings.items, new->readings.items, count);
}

static void code_use(struct pmk_codec *codec, struct pmk_region_use *use)
{
    use->calls = pmk_code_number(codec, use->calls);
    use->duration = pmk_code_number(codec, use->duration);
    use->work = pmk_code_number(codec, use->work);
}

void pmk_code_region(struct pmk_codec *codec, struct pmk_region *region)
{
    pmk_code_string(codec, &region->name);
    pmk_code_optional(codec, &region->work_unit);
    code_use(codec, &region->total);
    PMK_CODE_FLAG(codec, region->has_doubtful_time);
    if (codec->out) {
        (void)pmk_code_layout(codec, &(struct pmk_layout){region->layout.plan}, &region->layout);
        pmk_code_sample(codec, &region->layout, &(struct pmk_sample){}, &region->sample);
    } else {
        (void)pmk_code_layout(codec, &region->layout, nullptr);
        pmk_code_sample(codec, &region->layout, &region->sample, nullptr);
    }
    PMK_CODE_LIST(codec, region->threads);
    PMK_EACH (use, region->threads)
        code_use(codec, use);
    codec->is_bad |= region->threads.count > region->layout.sites.count ||
                     region->sample.readings.count != region->layout.counters.count;
}
