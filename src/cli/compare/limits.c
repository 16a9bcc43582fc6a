/* --fail-above and --fail-below. */
#include "base/strings.h"
#include "cli/compare/compare.h"
#include "render/compared.h"

/* An event's plain name also stands for it on each kind of core, and with any modifiers. */
static bool names_event(const struct pmk_limit *limit, const struct pmk_event *event)
{
    return pmk_equal_any_case(limit->name, event->name) ||
           pmk_equal_any_case(limit->name, event->base);
}

static bool refuse_name(struct pmk_compare *compare, const struct pmk_limit *limit,
                        const struct pmk_suggester *suggester, struct pmk_error *error)
{
    return pmk_fail_usage(compare->cli, error, "--fail-%s: '%s' is not among what is compared%s",
                          limit->is_upper ? "above" : "below", limit->name,
                          suggester->count ? pmk_suggester_hint(compare->cli->arena, suggester)
                                           : "; add it with -e or -M");
}

bool pmk_limits_check_names(struct pmk_compare *compare, const struct pmk_query *query,
                            struct pmk_error *error)
{
    PMK_EACH (limit, compare->limits) {
        struct pmk_suggester suggester = {.typed = limit->name};
        bool is_known = pmk_equal_any_case(limit->name, "duration_time");
        pmk_suggester_offer(&suggester, "duration_time");
        PMK_EACH (event, query->events)
            if (event->shown) {
                is_known |= names_event(limit, event);
                pmk_suggester_offer(&suggester, event->name);
            }
        PMK_EACH (metric, query->metrics)
            if (metric->shown) {
                is_known |= pmk_equal_any_case(limit->name, metric->name);
                pmk_suggester_offer(&suggester, metric->name);
            }
        if (!is_known)
            return refuse_name(compare, limit, &suggester, error);
    }
    return true;
}

static void tell(struct pmk_compare *compare, const struct pmk_limit *limit,
                 const struct pmk_contrast *contrast, const char *ending)
{
    struct pmk_text text = {compare->cli->arena};
    const struct pmk_row *row = &contrast->row;
    pmk_text_add(&text, row->name);
    if (row->scope->level != PMK_LEVEL_MACHINE)
        pmk_text_printf(&text, " on %s", row->scope->label);
    if (contrast->region)
        pmk_text_printf(&text, " in region '%s'", contrast->region);
    pmk_text_printf(&text, " of %c ", (char)('A' + contrast->side));
    if (contrast->finding == PMK_NOT_COMPARABLE) {
        pmk_text_printf(&text, "cannot be held to its limit: %s", row->value.reason);
    } else {
        pmk_text_add(&text, isfinite(contrast->difference.change) ? "changed by " : "left zero");
        if (isfinite(contrast->difference.change))
            pmk_text_add_change(&text, contrast->difference.change);
        pmk_text_printf(&text, ", beyond the limit of %s%g%%%s", limit->is_upper ? "+" : "-",
                        limit->percent, ending);
    }
    pmk_cli_tell(compare->cli, pmk_text_string(&text));
}

static bool is_beyond(const struct pmk_limit *limit, const struct pmk_contrast *contrast)
{
    double rise = contrast->runs.mean - contrast->baseline.mean;
    return (limit->is_upper ? rise : -rise) > fabs(contrast->baseline.mean) * limit->percent / 100;
}

/* Returns the exit status. */
static int enforce(struct pmk_compare *compare, const struct pmk_limit *limit,
                   const struct pmk_contrast *contrast)
{
    if (contrast->finding == PMK_NOT_COMPARABLE) {
        tell(compare, limit, contrast, "");
        return PMK_EXIT_FAILURE;
    }
    if (!is_beyond(limit, contrast))
        return 0;
    bool may_be_noise = contrast->finding == PMK_NO_CLEAR_DIFFERENCE;
    tell(compare, limit, contrast,
         may_be_noise ? ", but that may be noise, so it passes; more runs would tell"
         : contrast->finding == PMK_TOO_FEW_RUNS ? ", going by a single run"
                                                 : "");
    return may_be_noise ? 0 : PMK_EXIT_OVER_LIMIT;
}

bool pmk_limits_enforce(struct pmk_compare *compare, struct pmk_contrasts contrasts,
                        struct pmk_error *error)
{
    int worst = 0;
    PMK_EACH (limit, compare->limits) {
        struct pmk_suggester suggester = {.typed = limit->name};
        bool is_known = false;
        PMK_EACH (contrast, contrasts) {
            const struct pmk_row *row = &contrast->row;
            pmk_suggester_offer(&suggester, row->name);
            if (!pmk_equal_any_case(limit->name, row->name) &&
                !(row->event && names_event(limit, row->event)))
                continue;
            is_known = true;
            int status = enforce(compare, limit, contrast);
            worst = status > worst ? status : worst;
        }
        if (!is_known)
            return refuse_name(compare, limit, &suggester, error);
    }
    compare->cli->status = worst;
    return true;
}
