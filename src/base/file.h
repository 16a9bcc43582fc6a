/* Whole files. */
#pragma once

#include "base/text.h"

/* Adds the file's bytes to `content`. A file of more than `limit` bytes is refused. */
[[nodiscard]] bool pmk_file_read(const char *path, size_t limit, struct pmk_text *content,
                                 struct pmk_error *error);

/* As pmk_file_read, for a file that people edit: gives a string without a byte order mark, with
 * CRLF and CR as LF. A file with a zero byte, such as UTF-16, is refused. */
[[nodiscard]] bool pmk_file_read_text(struct pmk_arena *arena, const char *path, size_t limit,
                                      char **text, struct pmk_error *error);

/* Writes every byte. `name` is for the message. */
[[nodiscard]] bool pmk_file_write(int fd, const char *name, const void *bytes, size_t length,
                                  struct pmk_error *error);

/* Afterwards the path has either its old content or all of the new. A path that is not a regular
 * file, such as /dev/stdout, is simply written to. */
[[nodiscard]] bool pmk_file_replace(const char *path, const void *bytes, size_t length,
                                    struct pmk_error *error);
