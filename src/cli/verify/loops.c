#include "cli/verify/loops.h"

#include <unistd.h>

enum { CACHE_LINE = 64 };

void pmk_loop_integers(void *loop)
{
    [[maybe_unused]] uint64_t turns = ((struct pmk_loop *)loop)->turns, sum = 0;
#ifdef __x86_64__
    __asm__ volatile("1: .rept 8\n add %0, %1\n .endr\n dec %0\n jnz 1b"
                     : "+r"(turns), "+r"(sum)
                     :
                     : "cc");
#elifdef __aarch64__
    __asm__ volatile("1: .rept 8\n add %1, %1, %0\n .endr\n subs %0, %0, 1\n b.ne 1b"
                     : "+r"(turns), "+r"(sum)
                     :
                     : "cc");
#endif
}

/* Scalar additions, which every vendor counts as one operation each. */
void pmk_loop_doubles(void *loop)
{
    [[maybe_unused]] uint64_t turns = ((struct pmk_loop *)loop)->turns;
    [[maybe_unused]] double sum = 0, step = 1;
#ifdef __x86_64__
    __asm__ volatile("1: .rept 8\n addsd %2, %1\n .endr\n dec %0\n jnz 1b"
                     : "+r"(turns), "+&x"(sum)
                     : "x"(step)
                     : "cc");
#elifdef __aarch64__
    __asm__ volatile("1: .rept 8\n fadd %d1, %d1, %d2\n .endr\n subs %0, %0, 1\n b.ne 1b"
                     : "+r"(turns), "+&w"(sum)
                     : "w"(step)
                     : "cc");
#endif
}

/* A sanitizer's own memory would add faults and traffic. */
[[gnu::no_sanitize_address]] void pmk_loop_touch(void *loop)
{
    const struct pmk_loop *work = loop;
    size_t page = (size_t)getpagesize();
    for (size_t at = 0; at < work->size; at += page)
        ((volatile char *)work->memory)[at] = 1;
}

[[gnu::no_sanitize_address]] void pmk_loop_stream(void *loop)
{
    const struct pmk_loop *work = loop;
    for (uint64_t turn = 0; turn < work->turns; turn++)
        for (size_t at = 0; at < work->size; at += CACHE_LINE)
            (void)((volatile char *)work->memory)[at];
}
