/* What there is to say about one name. `list` shows a few facts of many cards, and `explain` all
 * the facts of a few. */
#pragma once

#include "cli/cli.h"
#include "metric/query.h"
#include "render/sheet.h"
#include "vendor/description.h"

/* Its key in --format json and csv, its type there, and its title for people. */
#define PMK_FACTS(FACT)                      \
    FACT(name, text, nullptr)                \
    FACT(kind, text, nullptr)                \
    FACT(description, text, nullptr)         \
    FACT(long_description, text, nullptr)    \
    FACT(unavailable, text, "Unavailable")   \
    FACT(present_name, text, "Present name") \
    FACT(other_name, text, "Also called")    \
    FACT(deprecated, flag, "Deprecated")     \
    FACT(experimental, flag, "Experimental") \
    FACT(pmu, text, "PMU")                   \
    FACT(encoding, text, "Encoding")         \
    FACT(opened_as, text, "Opened as")       \
    FACT(counters, text, "Counters")         \
    FACT(cpus, text, "CPUs")                 \
    FACT(fields, text, "Fields")             \
    FACT(formula, text, "Formula")           \
    FACT(expanded, text, "Expanded")         \
    FACT(events, text, "Events")             \
    FACT(scale, number, "Scale")             \
    FACT(unit, text, "Unit")                 \
    FACT(range, text, "Possible values")     \
    FACT(threshold, text, "Worth a look if") \
    FACT(level, number, "Top-down level")    \
    FACT(parent, text, "Parent")             \
    FACT(groups, text, "Groups")             \
    FACT(metrics, text, "Metrics")           \
    FACT(topic, text, "Topic")               \
    FACT(source, text, "Source")             \
    FACT(model, text, "Model")               \
    FACT(version, text, "Version")           \
    FACT(errata, text, "Errata")             \
    FACT(unconfirmed, text, "Unconfirmed")   \
    FACT(caveat, text, "Caveat")             \
    FACT(corrections, text, "Corrected")

/* Null where there is nothing to say. A fact with several parts has one on each line. */
struct pmk_card {
#define PMK_FACT_MEMBER(key, type, title) const char *key;
    PMK_FACTS(PMK_FACT_MEMBER)
};

/* Fills in cards. Set the query's resolver, and the reader if descriptions are wanted. */
struct pmk_describer {
    struct pmk_query query;
    struct pmk_description_reader *reader;
};

[[nodiscard]] bool pmk_card_describe(struct pmk_describer *describer,
                                     struct pmk_description description, struct pmk_card *card,
                                     struct pmk_error *error);

/* Each adds what its argument knows, but no description. */
void pmk_card_add_event_def(struct pmk_arena *arena, const struct pmk_event_def *def,
                            struct pmk_card *card);
void pmk_card_add_event(struct pmk_arena *arena, const struct pmk_event *event,
                        struct pmk_card *card);
void pmk_card_add_metric(struct pmk_query *query, const struct pmk_metric *metric,
                         struct pmk_card *card);
void pmk_card_add_pmus(struct pmk_resolver *resolver, pmk_pmus units, struct pmk_card *card);

/* Gives a group's card its description. */
[[nodiscard]] bool pmk_card_describe_group(struct pmk_describer *describer, struct pmk_card *card,
                                           struct pmk_error *error);

/* The sheet that --format asks for, whose lines have a card as their `extra`; null for a table. */
[[nodiscard]] bool pmk_card_sheet(struct pmk_cli *cli, const char *format, struct pmk_sheet **sheet,
                                  struct pmk_error *error);

/* How text for people is set. */
struct pmk_page {
    struct pmk_text *out;
    unsigned columns; /* 0 breaks no line */
    bool colour;
};

void pmk_page_add_bold(const struct pmk_page *page, const char *words);

/* Every fact of the card, for people. */
void pmk_page_add_card(const struct pmk_page *page, const struct pmk_card *card);
