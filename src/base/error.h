/* A function that can fail returns false and fills in a pmk_error. */
#pragma once

struct pmk_error {
    int code;           /* a positive errno */
    char message[1024]; /* what failed, on what, and what to do next; no final newline */
};

[[gnu::format(printf, 3, 4)]] void pmk_error_set(struct pmk_error *error, int code,
                                                 const char *format, ...);

/* Puts "PLACE: " before the message. */
[[gnu::format(printf, 2, 3)]] void pmk_error_place(struct pmk_error *error, const char *format,
                                                   ...);

/* For `return pmk_fail(...)`. Macros, so that the analysers see the false. */
#define pmk_fail(error, code, ...) (pmk_error_set(error, code, __VA_ARGS__), false)
#define pmk_fail_at(error, ...) (pmk_error_place(error, __VA_ARGS__), false)
