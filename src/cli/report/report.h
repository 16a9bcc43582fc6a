/* What the parts of `pmukit report` share. */
#pragma once

#include "cli/measure.h"
#include "record/replay.h"

struct pmk_report {
    struct pmk_view view; /* takes the options, and shows as `stat` does */
    struct pmk_cli *cli;
    struct pmk_measure *measure;
    pmk_strings paths;

    /* From the options. */
    pmk_strings events;
    PMK_LIST(struct pmk_request) metrics; /* -M and --define */
    pmk_strings view_options;             /* such as "--level=3" */
    struct pmk_knowledge_options knowledge;
    const char *as;
    long interval; /* milliseconds; -1 unless given */
    uint64_t from, to;
    bool summary, per_machine, with_events;
    struct pmk_aggregation aggregation;
    bool has_aggregation;
    long clock_mhz;
    bool per_shire, per_neighbourhood;
    const char *html;

    /* For --html. */
    struct pmk_page *page;
    struct pmk_observer *collector;
};

/* Parses the command line into a zeroed report. */
[[nodiscard]] bool pmk_report_parse(struct pmk_cli *cli, struct pmk_report *report,
                                    struct pmk_error *error);

/* One recording, with what the options ask of it. */
struct pmk_report_source {
    struct pmk_recording *recording;
    struct pmk_view *view;
    struct pmk_query *query;
    struct pmk_replay_options options;
};

/* Also makes the measure's view and style those for this source. The code is ENOEXEC for a file
 * that is no recording at all. */
[[nodiscard]] bool pmk_report_open(struct pmk_report *report, struct pmk_arena *arena,
                                   const char *path, struct pmk_report_source *source,
                                   struct pmk_error *error);

/* As pmk_replay_open, with the exit status of a bad option where that is the cause. */
[[nodiscard]] bool pmk_report_replay(struct pmk_report *report, struct pmk_arena *arena,
                                     const struct pmk_report_source *source,
                                     struct pmk_replay **replay, struct pmk_error *error);

/* As pmk_measure_show, but for a region that the view has no way to show. */
[[nodiscard]] bool pmk_report_show(struct pmk_measure *measure, const struct pmk_result *result,
                                   struct pmk_error *error);

/* Says on standard error that a file was cut or damaged, unless a table on the terminal will. */
void pmk_report_tell_flaws(struct pmk_measure *measure, const struct pmk_replay *replay);

/* The totals and the spread of all the report's files. */
[[nodiscard]] bool pmk_report_merge(struct pmk_report *report, struct pmk_error *error);

/* The report's files as ET-SoC-1 buffers. */
[[nodiscard]] bool pmk_report_buffers(struct pmk_report *report, struct pmk_error *error);

/* Opens them with what the measure's options ask for. */
struct pmk_launches;
[[nodiscard]] bool pmk_report_open_buffers(struct pmk_measure *measure, pmk_strings paths,
                                           long clock_mhz, struct pmk_query **query,
                                           struct pmk_launches **launches, struct pmk_error *error);

/* The steps of --html. After the first, what is shown goes to the page. The middle two are for a
 * single recording, before and after its totals are shown. */
void pmk_report_begin_page(struct pmk_report *report);
void pmk_report_aim_at_page(const struct pmk_report *report, struct pmk_report_source *source);
[[nodiscard]] bool pmk_report_add_charts(struct pmk_report *report,
                                         const struct pmk_report_source *source,
                                         struct pmk_error *error);
[[nodiscard]] bool pmk_report_write_page(struct pmk_report *report, struct pmk_error *error);

/* The commands that have a view, ending with null. */
const struct pmk_command *const *pmk_report_commands(struct pmk_arena *arena);
