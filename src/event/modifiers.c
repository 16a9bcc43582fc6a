#include "event/syntax.h"

#include <errno.h>

bool pmk_modifiers_spelt(const char *letters, size_t length)
{
    return length && strspn(letters, "ukhIGHDWepPSXbR") >= length;
}

/* The first of u, k and h leaves the others out, and each later one lets its own back in. */
static void choose_privilege(struct pmk_modifiers *modifiers, bool *exclude)
{
    if (!modifiers->privilege_given)
        modifiers->exclude_user = modifiers->exclude_kernel = modifiers->exclude_hv = true;
    modifiers->privilege_given = true;
    *exclude = false;
}

static void choose_side(struct pmk_modifiers *modifiers, bool *exclude)
{
    if (!modifiers->side_given)
        modifiers->exclude_host = modifiers->exclude_guest = true;
    modifiers->side_given = true;
    *exclude = false;
}

static bool add_letter(struct pmk_modifiers *modifiers, const char *at, struct pmk_fault *fault)
{
    switch (*at) {
    case 'u':
        return choose_privilege(modifiers, &modifiers->exclude_user), true;
    case 'k':
        return choose_privilege(modifiers, &modifiers->exclude_kernel), true;
    case 'h':
        return choose_privilege(modifiers, &modifiers->exclude_hv), true;
    case 'G':
        return choose_side(modifiers, &modifiers->exclude_guest), true;
    case 'H':
        return choose_side(modifiers, &modifiers->exclude_host), true;
    case 'I':
        return modifiers->exclude_idle = true;
    case 'D':
        return modifiers->pinned = true;
    case 'e':
        return modifiers->exclusive = true;
    case 'W':
        return modifiers->weak = true;
    case 'X':
        return modifiers->keep_group = true;
    case 'p':
        return ++modifiers->precise <= 3 ||
               pmk_fault(fault, at, EINVAL, "the modifier 'p' can be given three times at most");
    case 'P': /* these two change only what a sample holds */
    case 'S':
        return true;
    case 'b':
        return pmk_fault(fault, at, EINVAL,
                         "the modifier 'b' needs BPF; leave it out, and the count is the same");
    case 'R':
        return pmk_fault(fault, at, ENOENT,
                         "the modifier 'R' needs samples, which pmukit does not take; "
                         "use perf stat --record-tpebs");
    default:
        return pmk_fault(fault, at, EINVAL,
                         "unknown modifier '%c'; the modifiers are u k h I G H D W e p P S X", *at);
    }
}

bool pmk_modifiers_add(struct pmk_modifiers *modifiers, const char *at, size_t length,
                       struct pmk_fault *fault)
{
    for (size_t i = 0; i < length; i++) {
        if (at[i] != 'p' && memchr(at, at[i], i))
            return pmk_fault(fault, at + i, EINVAL, "the modifier '%c' is given twice", at[i]);
        if (!add_letter(modifiers, at + i, fault))
            return false;
    }
    return true;
}
