#include "result/row_key.h"

#include "base/strings.h"

void pmk_row_key(struct pmk_text *key, const struct pmk_result *result, const struct pmk_row *row)
{
    const char *parts[] = {result->region,
                           row->scope->label,
                           row->scope->cgroup,
                           row->pmu,
                           row->name,
                           row->unit,
                           row->event ? row->event->filter : "="};
    key->length = 0;
    for (size_t i = 0; i < PMK_COUNT(parts); i++)
        pmk_text_add_bytes(key, parts[i] ? parts[i] : "", parts[i] ? strlen(parts[i]) + 1 : 1);
}

const char *pmk_row_privilege(const struct pmk_result *result, const struct pmk_row *row)
{
    if (row->event && row->event->clock)
        return "";
    return result->query->all_user ? "user" : result->query->all_kernel ? "kernel" : "";
}

const char *pmk_row_formula(struct pmk_arena *arena, const struct pmk_row *row)
{
    struct pmk_text text = {arena};
    if (row->metric && row->metric->program)
        pmk_text_add_program(&text, row->metric->program);
    return pmk_text_string(&text);
}

static const char *keep(struct pmk_arena *arena, const char *text)
{
    return text ? pmk_string(arena, text) : nullptr;
}

struct pmk_row pmk_row_keep(struct pmk_arena *arena, const struct pmk_row *row)
{
    struct pmk_scope scope = {row->scope->level, keep(arena, row->scope->label),
                              .cgroup = keep(arena, row->scope->cgroup)};
    PMK_EACH (cpu, row->scope->cpus)
        *pmk_push(arena, &scope.cpus) = *cpu;
    struct pmk_row copy = *row;
    copy.name = keep(arena, row->name);
    copy.unit = keep(arena, row->unit);
    copy.pmu = keep(arena, row->pmu);
    copy.caveat = keep(arena, row->caveat);
    copy.value.reason = keep(arena, row->value.reason);
    copy.scope = pmk_copy(arena, &scope, sizeof scope);
    copy.ratio_unit = nullptr;
    copy.has_stalls = false;
    copy.inputs = nullptr;
    return copy;
}
