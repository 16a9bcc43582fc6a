#include "base/strings.h"
#include "metric/formula.h"
#include "support.h"

static const char *printed(struct pmk_arena *arena, const struct pmk_formula *formula)
{
    struct pmk_text text = {arena};
    pmk_text_add_formula(&text, formula);
    return pmk_text_string(&text);
}

bool try_input(struct input input, struct pmk_error *error)
{
    const struct pmk_formula *formula, *again;
    if (!pmk_formula_parse(input.arena, input.bytes, &formula, nullptr, error))
        return false;
    const char *text = printed(input.arena, formula);
    if (!pmk_formula_parse(input.arena, text, &again, nullptr, error) ||
        !pmk_equal(text, printed(input.arena, again)))
        abort(); /* what is printed must read back as itself */
    if (input.size % 8)
        return true; /* the rest is slow */
    struct pmk_query *query = query_on(input.arena, "tests/machines/alderlake.machine");
    return pmk_query_define(query, pmk_format(input.arena, "mine = %s", input.bytes), error) &&
           plan_and_render(query, PMK_LEVEL_SOCKET, error);
}
