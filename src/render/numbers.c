#include "render/numbers.h"

#include <math.h>

void pmk_text_add_number(struct pmk_text *text, double number)
{
    double size = fabs(number);
    /* Nine decimals are too few for a small number, unless it has no more, as a time has not. */
    if (size >= 1e18 || (size < 0.1 && size != (double)(uint64_t)((size * 1e9) + 0.5) / 1e9)) {
        pmk_text_printf(text, "%.12g", number);
    } else if (size >= 1e12 || size == (double)(uint64_t)size) {
        if (number < 0)
            pmk_text_add_char(text, '-');
        pmk_text_add_unsigned(text, (uint64_t)size + (size - (double)(uint64_t)size >= 0.5));
    } else {
        int decimals = 9;
        for (uint64_t whole = (uint64_t)size; whole >= 1000 && decimals > 1; whole /= 10)
            decimals--;
        pmk_text_add_fixed(text, number, decimals);
        while (text->bytes[text->length - 1] == '0')
            text->length--;
        text->length -= text->bytes[text->length - 1] == '.';
    }
}

void pmk_text_add_seconds(struct pmk_text *text, uint64_t nanoseconds)
{
    constexpr uint64_t second = 1'000'000'000;
    pmk_text_add_unsigned(text, nanoseconds / second);
    size_t point = text->length;
    /* The leading 1 keeps the zeros after it, and then gives way to the point. */
    pmk_text_add_unsigned(text, second + nanoseconds % second);
    text->bytes[point] = '.';
}

void pmk_text_group_digits(struct pmk_text *text, size_t start)
{
    const char *number = pmk_text_string(text);
    start += number[start] == '-';
    for (size_t digits = strspn(number + start, "0123456789"); digits > 3; digits -= 3) {
        size_t at = start + digits - 3;
        (void)pmk_text_room(text, 1);
        memmove(text->bytes + at + 1, text->bytes + at, text->length++ - at);
        text->bytes[at] = ',';
    }
}

void pmk_text_add_readable(struct pmk_text *text, double number)
{
    double size = fabs(number);
    if (size == 0)
        pmk_text_add_char(text, '0');
    else if (size < 0.001 || size >= 1e18)
        pmk_text_printf(text, "%.2e", number);
    else
        pmk_text_add_fixed(text, number,
                           size >= 9999.95  ? 0
                           : size >= 99.995 ? 1
                           : size >= 0.9995 ? 2
                                            : 3);
}

const char *pmk_shorten_rate(double *rate)
{
    static const char units[][6] = {"/sec", "K/sec", "M/sec", "G/sec"};
    size_t unit = 0;
    for (; *rate > 1000 && unit < 3; unit++)
        *rate /= 1000;
    return units[unit];
}
