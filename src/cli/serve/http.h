/* Serves one page at /metrics from a thread of its own, so that no client can stall counting. */
#pragma once

#include "base/text.h"

struct pmk_http;

/* `address` is ADDRESS:PORT, [IPV6]:PORT, or a port alone for loopback. Port 0 takes any free one.
 * The server stops when the arena is freed. */
[[nodiscard]] bool pmk_http_start(struct pmk_arena *arena, const char *address,
                                  const struct pmk_text *first_page, struct pmk_http **server,
                                  struct pmk_error *error);

const char *pmk_http_url(const struct pmk_http *server);

/* Copies the page. Requests under way finish with the one that they began with. */
void pmk_http_publish(struct pmk_http *server, const struct pmk_text *page);
