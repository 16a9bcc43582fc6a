/* mem:ADDRESS[/LENGTH][:ACCESS] */
#include "base/strings.h"
#include "event/resolver.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

static bool read_access(const char *letters, uint32_t *access)
{
    for (const char *at = letters; *at; at++) {
        uint32_t bit = *at == 'r'   ? HW_BREAKPOINT_R
                       : *at == 'w' ? HW_BREAKPOINT_W
                       : *at == 'x' ? HW_BREAKPOINT_X
                                    : 0;
        if (!bit || *access & bit)
            return false;
        *access |= bit;
    }
    return *access == HW_BREAKPOINT_X || !(*access & HW_BREAKPOINT_X);
}

bool pmk_resolve_breakpoint(const struct pmk_request *request, pmk_events *events)
{
    struct pmk_resolver *resolver = request->resolver;
    const char *at = request->written->at + strlen("mem:");
    const struct pmk_pmu *pmu = pmk_machine_pmu(resolver->machine, "breakpoint");
    if (!pmu)
        return pmk_fault(request->fault, at, ENOENT, "this machine has no breakpoint PMU");
    char *rest = pmk_string(resolver->arena, request->written->tail);
    char *length = strsep(&rest, ":"), *address = strsep(&length, "/");

    struct pmk_encoding encoding = pmk_encoding_new(resolver, pmu);
    if (!pmk_parse_unsigned(address, &encoding.config[1]))
        return pmk_fault(request->fault, at, EINVAL, "'%.80s' is not an address such as 0x1000",
                         address);
    encoding.breakpoint_type = rest ? 0 : HW_BREAKPOINT_RW;
    if (rest && !read_access(rest, &encoding.breakpoint_type))
        return pmk_fault(request->fault, at + (rest - address), EINVAL,
                         "a breakpoint's access is r, w, rw or x, not '%.80s'", rest);
    /* x86 wants the size of a pointer for an instruction; the others want an instruction's. */
    bool x86 = pmk_equal(pmk_machine_architecture(resolver->machine), "x86");
    encoding.config[2] = encoding.breakpoint_type == HW_BREAKPOINT_X && x86 ? sizeof(long) : 4;
    if (length && (!pmk_parse_unsigned(length, &encoding.config[2]) || !encoding.config[2]))
        return pmk_fault(request->fault, at + (length - address), EINVAL,
                         "'%.80s' is not a length in bytes, such as 8", length);
    *pmk_push(resolver->arena, events) = pmk_event_of(resolver->arena, encoding);
    return true;
}
