#include "plan/layout.h"

void pmk_sample_add(struct pmk_arena *arena, struct pmk_sample *total,
                    const struct pmk_sample *sample)
{
    total->has_cpu_times = sample->has_cpu_times && (total->has_cpu_times || !total->duration);
    total->end = sample->end;
    total->duration += sample->duration;
    total->user_time += sample->user_time;
    total->system_time += sample->system_time;
    total->run = sample->run;
    total->passes_done = sample->passes_done;

    while (total->readings.count < sample->readings.count)
        *pmk_push(arena, &total->readings) = (struct pmk_reading){};
    for (size_t i = 0; i < sample->readings.count; i++) {
        const struct pmk_reading *part = &sample->readings.items[i];
        struct pmk_reading *sum = &total->readings.items[i];
        sum->count = part->count + (part->is_level ? 0 : sum->count);
        sum->is_level = part->is_level;
        sum->enabled += part->enabled;
        sum->running += part->running;
        if (!sum->trouble || sum->trouble == PMK_NOT_COUNTING)
            sum->trouble = part->trouble;
        if (sum->trouble == PMK_NOT_COUNTING && total->duration) /* it was on at other times */
            sum->trouble = PMK_NO_TROUBLE;
    }
}
