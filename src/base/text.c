#include "base/text.h"

#include <math.h>
#include <stdio.h>

locale_t pmk_c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", nullptr); /* glibc's own object: nothing to free */
}

void pmk_text_grow(struct pmk_text *text, size_t more)
{
    size_t needed = text->length + more + 1;
    size_t capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
    text->bytes = pmk_grow(text->arena, text->bytes, text->capacity, capacity, 1);
    text->capacity = capacity;
}

void pmk_text_repeat(struct pmk_text *text, char character, size_t count)
{
    memset(pmk_text_room(text, count), character, count);
    text->length += count;
}

[[gnu::format(printf, 3, 0)]] static size_t print(char *room, size_t size, const char *format,
                                                  va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    locale_t hosts = uselocale(pmk_c_locale());
    int length = vsnprintf(room, size, format, copy);
    uselocale(hosts);
    va_end(copy);
    if (length < 0)
        pmk_out_of_memory();
    return (size_t)length;
}

void pmk_text_vprintf(struct pmk_text *text, const char *format, va_list arguments)
{
    char usual[256];
    size_t length = print(usual, sizeof usual, format, arguments);
    char *room = pmk_text_room(text, length);
    if (length < sizeof usual)
        memcpy(room, usual, length);
    else
        print(room, length + 1, format, arguments);
    text->length += length;
}

void pmk_text_printf(struct pmk_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    pmk_text_vprintf(text, format, arguments);
    va_end(arguments);
}

static void add_digits(struct pmk_text *text, uint64_t number, int decimals)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int whole = 1 - decimals;
    for (uint64_t power = 10; whole + decimals < 20 && number >= power; power *= 10)
        whole++;
    size_t length = (size_t)(whole < 1 ? 1 : whole) + (size_t)decimals + (decimals > 0);
    char *at = pmk_text_room(text, length) + length;
    text->length += length;
    for (int place = 0; place < decimals; place++, number /= 10)
        *--at = (char)('0' + number % 10);
    if (decimals > 0)
        *--at = '.';
    for (; number >= 100; number /= 100) /* two at a time, as every row has a long count */
        memcpy(at -= 2, &pairs[2 * (number % 100)], 2);
    if (number >= 10)
        at[-2] = pairs[2 * number];
    at[-1] = pairs[(2 * number) + 1];
}

void pmk_text_add_unsigned(struct pmk_text *text, uint64_t number)
{
    add_digits(text, number, 0);
}

void pmk_text_add_fixed(struct pmk_text *text, double number, int decimals)
{
    static constexpr double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double shifted = fabs(number) * powers[decimals];
    uint64_t whole = shifted < 0x1p52 ? (uint64_t)shifted : 0;
    double fraction = shifted - (double)whole;
    /* Near a tie the multiplication's own rounding would decide, so printf does. */
    if (!(shifted < 0x1p52) || fabs(fraction - 0.5) <= shifted * 0x1p-52) {
        pmk_text_printf(text, "%.*f", decimals, number);
        return;
    }
    if (signbit(number))
        pmk_text_add_char(text, '-');
    add_digits(text, whole + (fraction > 0.5), decimals);
}

char *pmk_text_string(struct pmk_text *text)
{
    *pmk_text_room(text, 0) = '\0';
    return text->bytes;
}
