#include "catalog/conditions.h"

#include "base/strings.h"
#include "catalog/pattern.h"
#include "machine/pmu.h"

#include <fnmatch.h>

/* In the order in which they are tried: the cheapest first. */
enum condition { ARCHITECTURE, CPU, HAS_PMU, HAS_FILE, LACKS_FILE, COMPAT, CONDITIONS };
static const char keys[CONDITIONS][16] = {"Architecture", "Cpu",       "HasPmu",
                                          "HasFile",      "LacksFile", "Compat"};

/* `found` is the part of the path that is settled. `rest` may hold globs, and so may `content`,
 * which is null if any will do. */
static bool has_file(struct pmk_machine *machine, struct pmk_arena *arena, const char *found,
                     const char *rest, const char *content)
{
    size_t plain = strcspn(rest, "*?[");
    if (!rest[plain] && !content)
        return pmk_machine_has(machine, "%s%s", found, rest);
    if (!rest[plain]) {
        const char *actual = pmk_machine_read(machine, "%s%s", found, rest);
        return actual && fnmatch(content, actual, 0) == 0;
    }
    const char *slash = memrchr(rest, '/', plain);
    if (!slash)
        return false;
    const char *folder = pmk_format(arena, "%s%.*s", found, (int)(slash - rest), rest);
    const char *after = strchrnul(slash + 1, '/');
    const char *glob = pmk_substring(arena, slash + 1, (size_t)(after - slash - 1));
    pmk_strings names = pmk_machine_list(machine, "%s", *folder ? folder : "/");
    PMK_EACH (name, names)
        if (fnmatch(glob, *name, 0) == 0 &&
            has_file(machine, arena, pmk_format(arena, "%s/%s", folder, *name), after, content))
            return true;
    return false;
}

static bool is_compatible(struct pmk_machine *machine, const char *pattern, const char *pmu_name)
{
    pmk_pmus pmus = pmk_machine_match_pmus(machine, pmu_name);
    PMK_EACH (pmu, pmus) {
        const char *identifier = pmk_pmu_read(*pmu, "identifier");
        if (identifier && pmk_pattern_matches(pattern, identifier))
            return true;
    }
    return false;
}

static bool finds(struct pmk_machine *machine, struct pmk_arena *arena, enum condition condition,
                  const char *wanted)
{
    switch (condition) {
    case ARCHITECTURE:
        return pmk_equal_any_case(wanted, pmk_machine_architecture(machine));
    case CPU:
        return fnmatch(wanted, pmk_machine_cpu_id(machine), FNM_CASEFOLD) == 0;
    case HAS_PMU:
        return pmk_machine_match_pmus(machine, wanted).count > 0;
    default: {
        char *content = pmk_string(arena, wanted);
        const char *path = strsep(&content, "=");
        return has_file(machine, arena, "", path, content);
    }
    }
}

static bool evaluate(struct pmk_conditions *conditions, enum condition condition, const char *value,
                     const char *pmu)
{
    if (condition == COMPAT)
        return is_compatible(conditions->machine, value, pmu);
    struct pmk_arena *arena = conditions->answers.arena;
    pmk_strings choices = pmk_split(arena, value, ";");
    PMK_EACH (choice, choices)
        if (finds(conditions->machine, arena, condition, *choice))
            return condition != LACKS_FILE;
    return condition == LACKS_FILE;
}

bool pmk_conditions_hold(struct pmk_conditions *conditions, pmk_attributes attributes,
                         const char *pmu)
{
    for (enum condition condition = 0; attributes.count && condition < CONDITIONS; condition++) {
        const char *value = pmk_attribute(attributes, keys[condition]);
        if (!value)
            continue;
        const char *pmus = pmu && condition == COMPAT ? pmu : "*";
        struct pmk_text *question = &conditions->question;
        *question =
            (struct pmk_text){conditions->answers.arena, question->bytes, 0, question->capacity};
        pmk_text_add_char(question, (char)condition);
        pmk_text_add_bytes(question, pmus, strlen(pmus) + 1);
        pmk_text_add(question, value);
        bool is_new;
        struct pmk_map_entry *answer =
            pmk_map_put(&conditions->answers, question->bytes, question->length, &is_new);
        if (is_new)
            answer->index = evaluate(conditions, condition, value, pmus);
        if (!answer->index)
            return false;
    }
    return true;
}

bool pmk_is_condition(const char *key)
{
    for (enum condition condition = 0; condition < CONDITIONS; condition++)
        if (strcmp(key, keys[condition]) == 0)
            return true;
    return false;
}

bool pmk_conditions_are_specific(pmk_attributes attributes)
{
    PMK_EACH (attribute, attributes)
        if (pmk_is_condition(attribute->key) && strcmp(attribute->key, keys[ARCHITECTURE]) != 0)
            return true;
    return false;
}
