/* The options that say which machine is meant and what names mean on it. */
#pragma once

#include "cli/options.h"
#include "event/event.h"
#include "vendor/tree.h"

struct pmk_knowledge_options {
    const char *machine, *catalog;
    pmk_strings definitions;
};

/* --catalog and --definitions; then --machine, for the commands that count nothing. The state of
 * both is a pmk_knowledge_options. */
extern const struct pmk_option pmk_definition_options[], pmk_machine_options[];

/* Fills in the resolver's arena, machine and definitions, with the user's folders laid on top. A
 * machine that the resolver already has is kept. */
[[nodiscard]] bool pmk_knowledge_load(struct pmk_cli *cli,
                                      const struct pmk_knowledge_options *options,
                                      struct pmk_resolver *resolver, struct pmk_error *error);

/* The last step of that alone: the usual folder, and then these. */
[[nodiscard]] bool pmk_knowledge_add_users(struct pmk_cli *cli, pmk_strings paths,
                                           struct pmk_definitions *definitions,
                                           struct pmk_error *error);

/* Prints those of a tree's problems that are at least so severe. */
void pmk_knowledge_tell_problems(struct pmk_cli *cli, const struct pmk_tree *tree,
                                 enum pmk_severity least);
