#include "support/unit.h"

#include <errno.h>
#include <pmukit/pmukit.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* The library's own first use of its code and memory, more so under a sanitizer. */
enum { SLACK = 60 };

[[gnu::no_sanitize("address")]] static void *touch_1000_pages(void *)
{
    size_t page = (size_t)getpagesize(), size = 1000 * page;
    volatile char *memory =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
    return nullptr;
}

static void touch_in_a_thread(void)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, touch_1000_pages, nullptr), 0);
    pthread_join(thread, nullptr);
}

#define assert_set(call) require((call) == 0, "%s", pmukit_set_error(set))

static double read_faults(struct pmukit_set *set)
{
    assert_set(pmukit_set_read(set));
    const struct pmukit_value *value = pmukit_set_find(set, "page-faults");
    assert_int_equal(pmukit_value_quality(value), PMUKIT_EXACT);
    assert_near(pmukit_value_coverage(value), 1, 0);
    return pmukit_value_number(value);
}

static void counts_this_thread_from_each_start(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_add_events(set, "page-faults,task-clock"));
    assert_set(pmukit_set_define(set, "thousands = page\\-faults / 1000"));
    for (int trial = 0; trial < 2; trial++) {
        assert_set(pmukit_set_start(set));
        touch_1000_pages(nullptr);
        assert_near(read_faults(set), 1000, SLACK);
        touch_in_a_thread();
        assert_set(pmukit_set_pause(set));
        touch_1000_pages(nullptr);
        assert_set(pmukit_set_resume(set));
        touch_1000_pages(nullptr);
        assert_near(read_faults(set), 2000, SLACK);
    }
    assert_int_equal(pmukit_set_size(set), 3);
    assert_null(pmukit_set_at(set, 3));
    assert_string_equal(pmukit_value_unit(pmukit_set_find(set, "task-clock")), "msec");
    assert_near(pmukit_value_number(pmukit_set_find(set, "thousands")), 2, SLACK / 1000.0);
}

static void *start_and_touch(void *set)
{
    if (pmukit_set_start(set) == 0)
        touch_1000_pages(nullptr);
    return nullptr;
}

static void counts_the_thread_that_started_it_last(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_add_events(set, "page-faults"));
    assert_set(pmukit_set_start(set));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, start_and_touch, set), 0);
    pthread_join(thread, nullptr);
    assert_near(read_faults(set), 1000, SLACK);
}

static void a_split_by_thread_says_where_later_threads_go(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_target_process(set, 0));
    assert_set(pmukit_set_split(set, "thread"));
    assert_set(pmukit_set_add_events(set, "page-faults"));
    assert_set(pmukit_set_start(set));
    touch_in_a_thread();
    assert_near(read_faults(set), 1000, 3 * SLACK);
    assert_non_null(strstr(pmukit_set_note(set, 0), "starts later"));
}

static void counts_a_process_with_its_later_threads(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_target_process(set, 0));
    assert_set(pmukit_set_add_events(set, "page-faults"));
    assert_set(pmukit_set_start(set));
    touch_in_a_thread();
    touch_1000_pages(nullptr);
    assert_near(read_faults(set), 2000, 2 * SLACK);
}

static void splits_cpus(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_target_cpus(set, nullptr));
    assert_set(pmukit_set_split(set, "cpu"));
    assert_set(pmukit_set_add_events(set, "cpu-clock"));
    if (pmukit_set_start(set) == -EACCES)
        skip();
    assert_set(pmukit_set_read(set));
    assert_int_equal(pmukit_set_size(set), sysconf(_SC_NPROCESSORS_ONLN));
    assert_contains(pmukit_value_scope(pmukit_set_at(set, 0)), "CPU");
    assert_true(pmukit_value_number(pmukit_set_at(set, 0)) > 0);
    assert_true(pmukit_set_size(set) == 1 || !pmukit_set_find(set, "cpu-clock"));
}

static void a_missing_count_has_a_reason_and_no_number(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_add_events(set, "software/config=999,name=none/"));
    assert_set(pmukit_set_start(set));
    assert_set(pmukit_set_read(set));
    assert_non_null(pmukit_set_find(set, "none"));
    const struct pmukit_value *values[] = {pmukit_set_at(set, 0), pmukit_set_find(set, "other")};
    for (int i = 0; i < 2; i++) {
        assert_string_equal(pmukit_quality_name(pmukit_value_quality(values[i])), "unavailable");
        assert_true(isnan(pmukit_value_number(values[i])) && *pmukit_value_reason(values[i]));
    }
}

#define assert_refused(call, code, message)              \
    do {                                                 \
        assert_int_equal(call, -(code));                 \
        assert_contains(pmukit_set_error(set), message); \
    } while (0)

static void misuse_is_explained_and_the_set_stays_usable(void **state)
{
    struct pmukit_set *set = *state;
    assert_string_equal(pmukit_set_error(set), "");
    assert_refused(pmukit_set_start(set), EINVAL, "empty");
    assert_refused(pmukit_set_read(set), EINVAL, "not been started");
    assert_refused(pmukit_set_pause(set), EINVAL, "not been started");
    assert_refused(pmukit_set_add_events(set, nullptr), EINVAL, "null");
    assert_refused(pmukit_set_add_events(set, "page-fults"), ENOENT, "page-faults");
    assert_refused(pmukit_set_add_metrics(set, "no_such_metric"), ENOENT, "no_such_metric");
    assert_refused(pmukit_set_target_process(set, -4), EINVAL, "-4");
    assert_refused(pmukit_set_target_cpus(set, ""), EINVAL, "empty");
    assert_refused(pmukit_set_split(set, "socket"), EINVAL, "first choose CPUs");
    assert_refused(pmukit_set_split(set, "shelf"), EINVAL, "shelf");
    assert_set(pmukit_set_add_events(set, "page-faults"));
    assert_refused(pmukit_set_target_process(set, 0), EBUSY, "before");
    assert_set(pmukit_set_start(set));
    assert_refused(pmukit_set_add_events(set, "task-clock"), EBUSY, "started");
    assert_near(read_faults(set), 0, SLACK);
    assert_int_equal(pmukit_set_start(nullptr), -ENOMEM);
}

static void a_start_that_fails_can_be_tried_again(void **state)
{
    struct pmukit_set *set = *state;
    assert_set(pmukit_set_target_process(set, INT32_MAX));
    assert_set(pmukit_set_add_events(set, "page-faults"));
    for (int i = 0; i < 2; i++)
        assert_refused(pmukit_set_start(set), ESRCH, "2147483647");
}

static int make_set(void **state)
{
    return !(*state = pmukit_set_new());
}

static int free_set(void **state)
{
    pmukit_set_free(*state);
    return 0;
}

#define set_test(test) cmocka_unit_test_setup_teardown(test, make_set, free_set)

int main(void)
{
    const struct CMUnitTest tests[] = {
        set_test(counts_this_thread_from_each_start),
        set_test(counts_a_process_with_its_later_threads),
        set_test(counts_the_thread_that_started_it_last),
        set_test(a_split_by_thread_says_where_later_threads_go),
        set_test(splits_cpus),
        set_test(a_missing_count_has_a_reason_and_no_number),
        set_test(misuse_is_explained_and_the_set_stays_usable),
        set_test(a_start_that_fails_can_be_tried_again),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
