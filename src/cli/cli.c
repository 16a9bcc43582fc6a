#include "cli/cli.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/strings.h"

#include <sys/ioctl.h>
#include <unistd.h>

void pmk_cli_tell(struct pmk_cli *cli, const char *message)
{
    PMK_SCRATCH(scratch, cli->arena);
    struct pmk_text text = {scratch};
    pmk_text_add(&text, "pmukit: ");
    char *rest = pmk_string(scratch, message);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        pmk_text_add_printable(&text, line);
        pmk_text_add(&text, rest ? "\n  " : "\n");
    }
    struct pmk_error nowhere_to_say_it;
    (void)pmk_file_write(STDERR_FILENO, "", text.bytes, text.length, &nowhere_to_say_it);
}

bool pmk_cli_print(struct pmk_text *text, struct pmk_error *error)
{
    size_t length = text->length;
    text->length = 0;
    return pmk_file_write(STDOUT_FILENO, "standard output", text->bytes, length, error);
}

bool pmk_cli_wants_colour(int fd)
{
    const char *refused = getenv("NO_COLOR");
    return !(refused && *refused) && !pmk_equal(getenv("TERM"), "dumb") && isatty(fd);
}

unsigned pmk_cli_columns(int fd)
{
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
