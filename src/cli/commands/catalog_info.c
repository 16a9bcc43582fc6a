#include "base/escape.h"
#include "base/strings.h"
#include "catalog/layers.h"
#include "catalog/places.h"
#include "cli/catalog_common.h"
#include "cli/knowledge.h"
#include "cli/update/store.h"
#include "vendor/sources.h"

struct report {
    struct pmk_arena *arena;
    struct pmk_definitions *definitions;
    struct pmk_machine *machine;
    bool json;
    struct pmk_text text;
};

struct source_facts {
    size_t models, events, metrics;
    pmk_strings matching; /* the models that are for this machine */
    const struct pmk_catalog_row *row;
};

static size_t count_items(struct pmk_arena *arena, struct pmk_catalog_table *table,
                          enum pmk_section_kind kind)
{
    PMK_SCRATCH(scratch, arena);
    pmk_items items = {};
    pmk_catalog_find(table, kind, "", true, scratch, &items);
    return items.count;
}

/* A folder with no conditions of its own is for this machine if any of its entries is. */
static bool applies(struct report *report, struct pmk_catalog_table *table)
{
    struct pmk_conditions *conditions = &report->definitions->conditions;
    if (!pmk_conditions_hold(conditions, table->conditions, nullptr))
        return false;
    for (enum pmk_section_kind kind = 0; kind <= PMK_SECTION_RECORDS; kind++) {
        pmk_items items = {};
        pmk_catalog_find(table, kind, "", true, report->arena, &items);
        PMK_EACH (item, items)
            if (pmk_conditions_hold(conditions,
                                    kind == PMK_SECTION_EVENTS    ? (*item)->event.extra
                                    : kind == PMK_SECTION_METRICS ? (*item)->metric.extra
                                                                  : (*item)->record.attributes,
                                    nullptr))
                return true;
    }
    return false;
}

static struct source_facts facts_of(struct report *report, size_t layer, size_t source)
{
    struct pmk_catalog *catalog = report->definitions->layers.items[layer].catalog;
    struct source_facts facts = {.row = pmk_catalog_row_for(catalog, source, report->machine)};
    PMK_EACH (table, catalog->tables) {
        if (table->source != source)
            continue;
        facts.models++;
        facts.events += count_items(report->arena, table, PMK_SECTION_EVENTS);
        facts.metrics += count_items(report->arena, table, PMK_SECTION_METRICS);
    }
    pmk_catalog_tables chosen = pmk_layer_tables(report->definitions, layer);
    PMK_EACH (table, chosen)
        if ((*table)->source == source && !(*table)->mapped && applies(report, *table))
            *pmk_push(report->arena, &facts.matching) = (*table)->origin.model ?: ".";
    return facts;
}

static void add_source_json(struct report *report, const struct pmk_catalog *catalog,
                            const struct pmk_catalog_source *source, struct source_facts facts)
{
    static const char *const layers[] = {"vendor", "built-in", "user"};
    struct pmk_text *text = &report->text;
    pmk_text_printf(text, "{\"type\":\"source\",\"layer\":\"%s\"", layers[source->layer]);
    pmk_text_add_member(text, "name", source->name);
    pmk_text_add_member(text, "licence", source->licence);
    pmk_text_add_member(text, "file", source->layer == PMK_LAYER_VENDOR ? catalog->name : nullptr);
    pmk_text_printf(text, ",\"models\":%zu,\"events\":%zu,\"metrics\":%zu", facts.models,
                    facts.events, facts.metrics);
    pmk_text_add_member(text, "cpu", pmk_machine_cpu_id(report->machine));
    pmk_text_add_member(text, "model", facts.row ? facts.row->table->origin.model : nullptr);
    pmk_text_add_member(text, "model_version", facts.row ? facts.row->version : nullptr);
    pmk_text_add_member(text, "also", pmk_join(report->arena, facts.matching, " "));
    pmk_text_add(text, ",\"details\":{\"Source\":");
    pmk_text_add_json(text, source->name);
    PMK_EACH (detail, source->details)
        pmk_text_add_member(text, detail->key, detail->value);
    pmk_text_add(text, "}}\n");
}

static void add_fact(struct report *report, const char *label, const char *value)
{
    pmk_text_add_line(&report->text, "  %-13s %s", label, value);
}

static void add_source(struct report *report, const struct pmk_catalog *catalog,
                       const struct pmk_catalog_source *source, struct source_facts facts)
{
    struct pmk_arena *arena = report->arena;
    pmk_text_add_char(&report->text, '\n');
    pmk_text_add_line(&report->text, "%s%s", source->name,
                      source->layer == PMK_LAYER_BUILT_IN ? " (built in)"
                      : source->layer == PMK_LAYER_USER   ? " (yours)"
                                                          : "");
    if (source->layer == PMK_LAYER_VENDOR) {
        add_fact(report, "Catalog", catalog->name);
        add_fact(report, "Licence", source->licence ?: "not stated");
    }
    PMK_EACH (detail, source->details)
        add_fact(report, detail->key, detail->value);
    add_fact(report, "Holds",
             pmk_format(arena, "%s and %s in %s", pmk_counted(arena, facts.events, "event"),
                        pmk_counted(arena, facts.metrics, "metric"),
                        pmk_counted(arena, facts.models, "folder")));
    if (facts.row)
        add_fact(report, "This CPU",
                 pmk_format(arena, "%s %s, by the pattern %s",
                            facts.row->table->origin.model ?: ".", facts.row->version ?: "",
                            facts.row->pattern));
    if (facts.matching.count || !facts.row)
        add_fact(report, "This machine",
                 facts.matching.count ? pmk_join(arena, facts.matching, ", ") : "nothing");
}

static const char *title_of(struct pmk_arena *arena, const char *path)
{
    struct pmk_catalog *catalog;
    struct pmk_error error;
    if (!pmk_catalog_map(arena, path, &catalog, &error))
        return "cannot be read";
    pmk_strings names = {};
    PMK_EACH (source, catalog->sources)
        pmk_add_once(arena, &names, source->name);
    return pmk_join(arena, names, " + ");
}

static void add_history(struct report *report)
{
    const char *folder = pmk_user_data_folder(report->arena);
    struct pmk_store store = folder ? pmk_store_look(report->arena, folder) : (struct pmk_store){};
    struct pmk_text *text = &report->text;
    if (store.history.count && !report->json) {
        pmk_text_add_char(text, '\n');
        pmk_text_add_line(text, "Kept by 'pmukit catalog update' in %s/history", folder);
    }
    PMK_EACH (stored, store.history) {
        char made[32] = "";
        struct tm parts;
        if (gmtime_r(&stored->made, &parts))
            strftime(made, sizeof made, "%FT%TZ", &parts);
        const char *title = title_of(report->arena, stored->path);
        if (!report->json) {
            pmk_text_add_line(text, "  %c %3u  %s  %s", stored->in_use ? '*' : ' ', stored->number,
                              made, title);
            continue;
        }
        pmk_text_printf(text, "{\"type\":\"kept\",\"number\":%u,\"in_use\":%s", stored->number,
                        stored->in_use ? "true" : "false");
        pmk_text_add_member(text, "made", made);
        pmk_text_add_member(text, "name", title);
        pmk_text_add_member(text, "file", stored->path);
        pmk_text_add(text, "}\n");
    }
}

static void add_layer(struct report *report, size_t layer)
{
    pmk_layer_tables(report->definitions, layer);
    const struct pmk_catalog *catalog = report->definitions->layers.items[layer].catalog;
    for (size_t i = 0; catalog && i < catalog->sources.count; i++)
        (report->json ? add_source_json : add_source)(report, catalog, &catalog->sources.items[i],
                                                      facts_of(report, layer, i));
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_knowledge_options knowledge = {};
    struct report report = {cli->arena, .text = {cli->arena}};
    const struct pmk_option_set sets[] = {{"Options", pmk_catalog_format_options, &report.json},
                                          {"Options", pmk_machine_options, &knowledge},
                                          {"Options", pmk_definition_options, &knowledge},
                                          {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (cli->arguments[0] && (cli->arguments[1] || knowledge.catalog))
        return pmk_fail_usage(cli, error, "name one catalog at most");
    knowledge.catalog = cli->arguments[0] ?: knowledge.catalog;
    struct pmk_resolver resolver = {};
    if (!pmk_knowledge_load(cli, &knowledge, &resolver, error))
        return false;
    report.definitions = resolver.definitions;
    report.machine = resolver.machine;
    const char *cpu = pmk_machine_cpu_id(report.machine);
    if (!report.json)
        pmk_text_add_line(&report.text, "CPU: %s (%s)", *cpu ? cpu : "unknown",
                          pmk_machine_architecture(report.machine));
    for (size_t layer = 0; layer < report.definitions->layers.count; layer++)
        add_layer(&report, layer);
    add_history(&report);
    if (!pmk_cli_print(&report.text, error) || !pmk_definitions_sound(report.definitions, error))
        return false;
    const char *advice = pmk_definitions_advice(report.definitions);
    if (advice)
        pmk_cli_tell(cli, advice);
    /* Look-ups verify only what they read, so this is where all of it is verified. */
    struct pmk_catalog *file = report.definitions->layers.items[PMK_FILE_LAYER].catalog;
    return !file || pmk_tree_add_catalog(&(struct pmk_tree){cli->arena}, file, error);
}

const struct pmk_command pmk_command_catalog_info = {
    "catalog info", "[OPTION]... [CATALOG]",
    "Show where definitions come from, and which are for this CPU", 110, run};
