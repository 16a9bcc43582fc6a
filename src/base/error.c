#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pmk_error_set(struct pmk_error *error, int code, const char *format, ...)
{
    char message[sizeof error->message]; /* the arguments may point at the old message */
    va_list arguments;
    va_start(arguments);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->code = code;
}

void pmk_error_place(struct pmk_error *error, const char *format, ...)
{
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    pmk_error_set(error, error->code, "%s: %s", place, error->message);
}
