#include "cli/privileges.h"

#include "base/strings.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *hidden_from; /* where the kernel put the environment, if the loader has thinned it */

struct capabilities {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct words[_LINUX_CAPABILITY_U32S_3];
};

static bool get(struct capabilities *all)
{
    *all = (struct capabilities){{_LINUX_CAPABILITY_VERSION_3}};
    return syscall(SYS_capget, &all->header, all->words) == 0;
}

static bool set(struct capabilities *all)
{
    return syscall(SYS_capset, &all->header, all->words) == 0;
}

bool pmk_privileges_settle(char *last_argument, struct pmk_error *error)
{
    if (!getauxval(AT_SECURE))
        return true;
    hidden_from = last_argument + strlen(last_argument) + 1;
    if (getuid() != geteuid() || getgid() != getegid())
        return pmk_fail(error, EPERM,
                        "refusing to run set-user-ID or set-group-ID; remove that "
                        "bit and use: setcap cap_perfmon=ep");
    if (getuid() == 0)
        return true;
    struct capabilities all;
    if (!get(&all))
        return pmk_fail(error, errno, "cannot read the capabilities: %m");
    for (unsigned i = 0; i < PMK_COUNT(all.words); i++) {
        all.words[i].permitted &= i == CAP_TO_INDEX(CAP_PERFMON) ? CAP_TO_MASK(CAP_PERFMON) : 0;
        all.words[i].effective = all.words[i].permitted;
    }
    return set(&all) || pmk_fail(error, errno, "cannot give up capabilities: %m");
}

/* Executing drops a capability unless it is inheritable, as an ambient one must be too. */
void pmk_privileges_withhold(void)
{
    struct capabilities all;
    uint32_t *inheritable = &all.words[CAP_TO_INDEX(CAP_PERFMON)].inheritable;
    if (get(&all) && *inheritable & CAP_TO_MASK(CAP_PERFMON)) {
        *inheritable &= ~CAP_TO_MASK(CAP_PERFMON);
        set(&all);
    }
}

/* The loader takes such variables as TMPDIR and LD_LIBRARY_PATH out of `environ`, but their text
 * stays where the kernel put it: between the last argument and the name of the program's file. */
char *const *pmk_privileges_environment(struct pmk_arena *arena)
{
    if (!hidden_from)
        return environ;
    PMK_LIST(char *) variables = {};
    for (char **variable = environ; *variable; variable++)
        *pmk_push(arena, &variables) = *variable;
    for (char *text = hidden_from; (uintptr_t)text < getauxval(AT_EXECFN);
         text += strlen(text) + 1) {
        size_t length = strcspn(text, "=");
        if (text[length] && !getenv(pmk_substring(arena, text, length)))
            *pmk_push(arena, &variables) = text;
    }
    *pmk_push(arena, &variables) = nullptr;
    return variables.items;
}
