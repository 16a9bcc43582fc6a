/* marked CALLS TURNS [sealed]: a region around a loop of two instructions a turn, and an empty one.
 * When sealed, any system call after the regions' first use kills the program. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pmukit/pmukit.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void call(const char *name, [[maybe_unused]] uint64_t turns)
{
    PMUKIT_REGION(name);
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

static bool seal(void)
{
    struct sock_filter only_exit[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof only_exit / sizeof *only_exit, only_exit};
    return prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    uint64_t calls = strtoull(argv[1], nullptr, 10), turns = strtoull(argv[2], nullptr, 10);
    for (uint64_t i = 0; i < calls; i++) {
        call("loop", turns + 1);
        call("none", 1);
        if (i == 0 && argc > 3 && !seal())
            return EXIT_FAILURE;
    }
    _exit(EXIT_SUCCESS);
}
