/* Where results go, and in which style. */
#include "accelerator/accelerator.h"
#include "base/file.h"
#include "base/strings.h"
#include "cli/measure.h"
#include "record/frames.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

struct pmk_output {
    int fd;
    const char *name;
    struct pmk_text text;
    struct pmk_arena *showing; /* holds the renderer */
    struct pmk_renderer *renderer;
    bool broken, has_progress;
};

static struct pmk_output *output_of(struct pmk_measure *measure)
{
    if (!measure->out) {
        struct pmk_arena *arena = measure->cli->arena;
        measure->out = pmk_new(arena, struct pmk_output);
        *measure->out = (struct pmk_output){.fd = -1, .text = {arena}};
    }
    return measure->out;
}

void pmk_measure_progress(struct pmk_measure *measure, const char *line)
{
    struct pmk_output *out = output_of(measure);
    if (line ? measure->output.quiet || !pmk_cli_columns(STDERR_FILENO) : !out->has_progress)
        return;
    PMK_SCRATCH(scratch, measure->cli->arena);
    const char *text = pmk_format(scratch, "\r\033[K%s\r", line ? line : "");
    struct pmk_error not_worth_failing_for;
    (void)pmk_file_write(STDERR_FILENO, "", text, strlen(text), &not_worth_failing_for);
    out->has_progress = line != nullptr;
}

/* perf begins a file so, and scripts skip those two lines. */
static void add_start_line(struct pmk_text *text)
{
    char date[32];
    time_t now = time(nullptr);
    if (ctime_r(&now, date))
        pmk_text_printf(text, "# started on %s\n", date);
}

bool pmk_measure_may_write(struct pmk_measure *measure, const char *path, struct pmk_error *error)
{
    if (!pmk_is_recording(path) && !pmk_launches_recognise(path))
        return true;
    return pmk_fail_usage(measure->cli, error,
                          "writing %s would overwrite the counts that it holds; name another file",
                          path);
}

static bool open_file(struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_output *out = measure->out;
    int mode = measure->output.append ? O_APPEND : O_TRUNC;
    out->name = measure->output.path;
    if (!pmk_measure_may_write(measure, out->name, error))
        return false;
    out->fd = open(out->name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | mode, 0666);
    if (out->fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", out->name);
    pmk_arena_own_fd(measure->cli->arena, out->fd);
    enum pmk_format format = measure->style.format;
    if (!measure->output.quiet &&
        (format == PMK_FORMAT_PERF_CSV || (format == PMK_FORMAT_TABLE && !measure->view->renderer &&
                                           !measure->view->to_standard_output)))
        add_start_line(&out->text);
    return pmk_measure_print(measure, &out->text, error);
}

static bool choose_descriptor(struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_output *out = measure->out;
    const struct pmk_output_options *options = &measure->output;
    if (options->path && !pmk_equal(options->path, "-"))
        return open_file(measure, error);
    if (options->fd >= 0) {
        /* One that closes on exec was not inherited: it is pmukit's own. */
        int flags = fcntl((int)options->fd, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY ||
            fcntl((int)options->fd, F_GETFD) & FD_CLOEXEC)
            return pmk_fail_usage(measure->cli, error,
                                  "--log-fd: descriptor %ld is not open for writing", options->fd);
        out->fd = (int)options->fd;
        out->name = pmk_format(measure->cli->arena, "descriptor %d", out->fd);
        if (options->append)
            lseek(out->fd, 0, SEEK_END);
        return true;
    }
    bool standard = options->path || measure->view->to_standard_output;
    out->fd = standard ? STDOUT_FILENO : STDERR_FILENO;
    out->name = standard ? "standard output" : "standard error";
    return true;
}

bool pmk_measure_open_output(struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_output *out = output_of(measure);
    struct pmk_style *style = &measure->style;
    style->aggregation = measure->set.aggregation;
    style->repeated |= measure->when.repeat > 1;
    style->verbose |= measure->output.verbose > 0;
    if (out->fd >= 0)
        return true;
    if (!choose_descriptor(measure, error))
        return false;
    if (style->format == PMK_FORMAT_TABLE) {
        style->colour = pmk_cli_wants_colour(out->fd);
        style->columns = pmk_cli_columns(out->fd);
    }
    return true;
}

bool pmk_measure_free_standard_output(struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_output *out = output_of(measure);
    if (out->fd != STDOUT_FILENO)
        return true;
    out->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (out->fd < 0)
        return pmk_fail(error, errno, "cannot write standard output: %m");
    pmk_arena_own_fd(measure->cli->arena, out->fd);
    return true;
}

bool pmk_measure_print(struct pmk_measure *measure, struct pmk_text *text, struct pmk_error *error)
{
    if (output_of(measure)->fd < 0 && !pmk_measure_open_output(measure, error))
        return false;
    struct pmk_output *out = measure->out;
    size_t length = text->length;
    text->length = 0;
    if (!length || measure->output.quiet || out->broken)
        return true;
    pmk_measure_progress(measure, nullptr);
    out->broken = !pmk_file_write(out->fd, out->name, text->bytes, length, error);
    return !out->broken;
}

bool pmk_measure_show_begin(struct pmk_measure *measure, const struct pmk_query *query,
                            struct pmk_error *error)
{
    if (!pmk_measure_open_output(measure, error))
        return false;
    struct pmk_output *out = measure->out;
    struct pmk_view *view = measure->view;
    pmk_arena_free(out->showing);
    out->showing = pmk_arena_new(measure->cli->arena);
    out->renderer = view->renderer ? view->renderer(view, out->showing, query, &measure->style)
                                   : pmk_renderer_new(out->showing, &measure->style);
    return true;
}

bool pmk_measure_show(struct pmk_measure *measure, const struct pmk_result *result,
                      struct pmk_error *error)
{
    bool seen = true;
    PMK_EACH (observer, measure->observers)
        seen = seen && (!(*observer)->result || (*observer)->result(*observer, result, error));
    struct pmk_output *out = measure->out;
    if (out->renderer && !measure->output.quiet)
        out->renderer->add(out->renderer, result, &out->text);
    return pmk_measure_print(measure, &out->text, error) && seen;
}

bool pmk_measure_show_end(struct pmk_measure *measure, const struct pmk_query *query,
                          struct pmk_error *error)
{
    struct pmk_output *out = measure->out;
    pmk_measure_progress(measure, nullptr);
    if (out->renderer && out->renderer->finish)
        out->renderer->finish(out->renderer, query->resolver.notes, &out->text);
    return pmk_measure_print(measure, &out->text, error);
}
