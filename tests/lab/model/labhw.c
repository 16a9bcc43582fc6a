/* Stand-in counter hardware behind the real drivers, fed through /proc/traffic.
 * A unit answers at the physical address BASE + its block * STRIDE; firmware/ must agree. */
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#define BASE 0x0c000000
#define STRIDE 0x10000
#define SLOTS 32
#define STREAMS 64
#define GRACE_COUNTERS 6 /* our choice; the cycle counter comes on top */
#define GRACE_CYCLE_SLOT 31
#define GRACE_CYCLES BIT_ULL(32)
#define DDR_READ_SLOT 8
#define DDR_WRITE_SLOT 9
#define DDR_ENABLE BIT_ULL(63)

enum kind { GRACE, L3C, DMC, CCPI2, TAD, DDR, PEM };

static struct unit {
    const char *name;
    u32 block;
    enum kind kind;
    u32 product;
    bool filtered;
    u32 enabled;         /* GRACE: one bit per counter */
    u64 reg[0x1000 / 4]; /* last value written at each offset */
    u64 count[SLOTS];
} units[] = {
// clang-format off
#define GRACE_SOCKET(n, block) \
    {"nvidia_scf_pmu_" #n, block, GRACE, 0x2cf}, \
    {"nvidia_nvlink_c2c0_pmu_" #n, block + 1, GRACE, 0x105, true}, \
    {"nvidia_nvlink_c2c1_pmu_" #n, block + 2, GRACE, 0x104, true}, \
    {"nvidia_cnvlink_pmu_" #n, block + 3, GRACE, 0x106, true}, \
    {"nvidia_pcie_pmu_" #n, block + 4, GRACE, 0x103, true}
#define TX2_SOCKET(n, block) \
    {"uncore_l3c_" #n, block, L3C}, \
    {"uncore_dmc_" #n, block + 1, DMC}, \
    {"uncore_ccpi2_" #n, block + 2, CCPI2}
    GRACE_SOCKET(0, 0x60), GRACE_SOCKET(1, 0x70), GRACE_SOCKET(2, 0x80), GRACE_SOCKET(3, 0x90),
    TX2_SOCKET(0, 0x0a), TX2_SOCKET(1, 0x0d),
    {"tad", 0x10, TAD}, {"tad", 0x11, TAD}, {"tad", 0x12, TAD}, {"tad", 0x13, TAD},
    /* A controller's counters are in the third block of its registers. */
    {"mrvl_ddr_pmu_c200000", 0x22, DDR}, {"mrvl_ddr_pmu_c2a0000", 0x2c, DDR},
    {"mrvl_pcie_rc_pmu_c400000", 0x40, PEM}, {"mrvl_pcie_rc_pmu_c4a0000", 0x4a, PEM},
    // clang-format on
};
#define for_each_unit(u) for (struct unit *u = units; u < units + ARRAY_SIZE(units); u++)
#define REG(offset) (u->reg[(offset) / 4])

/* PEM has one free-running counter for each event code, at these offsets. */
static const u32 pem_offsets[] = {0x0,    0x8,    0x10,   0x100,  0x108,  0x110, 0x200,
                                  0x300,  0x400,  0x408,  0x500,  0x508,  0x510, 0x600,
                                  0x608,  0x610,  0x700,  0x800,  0x900,  0x908, 0x910,
                                  0x2d18, 0x2d20, 0x2d28, 0x2d30, 0x2d38, 0x2d40};

/* Where each kind keeps its counter values. CCPI2 has a select-and-read window instead. */
static const struct {
    u32 first, step, slots;
} values[] = {
    [GRACE] = {0x000, 8, SLOTS},
    [L3C] = {0x0ac, 8, 4},
    [DMC] = {0x240, 12, 4},
    [CCPI2] = {0, 0, 8},
    [TAD] = {0x800, 8, 8},
    [DDR] = {0x1c0, 8, 10},
    [PEM] = {0, 0, ARRAY_SIZE(pem_offsets)},
};

static struct stream {
    struct unit *unit;
    u64 event, per_second, since, sent;
    u32 port;
} streams[STREAMS];
static int stream_count;
static DEFINE_RAW_SPINLOCK(lock);

/* The event that counter i is counting right now, or -1 if it is stopped. */
static s64 counting(const struct unit *u, int i)
{
    switch (u->kind) {
    case GRACE:
        if (!(REG(0xe04) & 1) || !(u->enabled & BIT(i)))
            return -1;
        return i == GRACE_CYCLE_SLOT ? GRACE_CYCLES : REG(0x400 + 4 * i);
    case L3C:
        return (s64)(REG(0x0a8 + 8 * i) >> 3 & 0x1f) ?: -1;
    case DMC:
        return (s64)(REG(0x234) >> (8 * i + 1) & 0x1f) ?: -1;
    case CCPI2:
        if ((REG(0x108) & 3) != 3 || !REG(0x10c + 4 * i))
            return -1;
        return REG(0x10c + 4 * i) & 0x3ff;
    case TAD:
        return (s64)(REG(0x900 + 8 * i) & 0xff) ?: -1;
    case DDR:
        if (i == DDR_READ_SLOT)
            return REG(0x240) & 2 ? 0x65 : -1;
        if (i == DDR_WRITE_SLOT)
            return REG(0x240) & 1 ? 0x64 : -1;
        return REG(0x160 + 8 * i) & DDR_ENABLE ? __ffs64(REG(0x160 + 8 * i)) + 1 : -1;
    case PEM:
        return i;
    }
    return -1;
}

static bool has_filter(const struct unit *u, int i)
{
    return u->filtered && i != GRACE_CYCLE_SLOT;
}

static void deliver(struct unit *u, u64 event, u32 port, u64 amount)
{
    for (int i = 0; i < values[u->kind].slots; i++)
        if (counting(u, i) == event && (!has_filter(u, i) || REG(0xa00 + 4 * i) & BIT(port)))
            u->count[i] += amount;
}

/* Deliver what the steady streams have produced up to this instant. */
static void catch_up(struct unit *u)
{
    for (struct stream *s = streams; s < streams + stream_count; s++) {
        if (s->unit != u)
            continue;
        u64 due = mul_u64_u64_div_u64(s->per_second, ktime_get_ns() - s->since, NSEC_PER_SEC);

        deliver(u, s->event, s->port, due - s->sent);
        s->sent = due;
    }
}

static struct unit *unit_at(const volatile void __iomem *addr, u32 *offset)
{
    u64 place = PFN_PHYS(vmalloc_to_pfn((__force const void *)addr)) + offset_in_page(addr) - BASE;

    *offset = place % STRIDE;
    for_each_unit (u)
        if (u->block == place / STRIDE)
            return u;
    BUG();
}

static u64 *value_at(struct unit *u, u32 offset)
{
    u32 from_first = offset - values[u->kind].first, step = values[u->kind].step;

    if (u->kind == DDR && (offset == 0x250 || offset == 0x258))
        return &u->count[offset == 0x250 ? DDR_WRITE_SLOT : DDR_READ_SLOT];
    for (int i = 0; u->kind == PEM && i < ARRAY_SIZE(pem_offsets); i++)
        if (pem_offsets[i] == offset)
            return &u->count[i];
    if (!step || from_first % step || from_first / step >= values[u->kind].slots)
        return NULL;
    return &u->count[from_first / step];
}

u64 labhw_read(const volatile void __iomem *addr)
{
    u32 offset;
    struct unit *u = unit_at(addr, &offset);
    u64 *value = value_at(u, offset);

    guard(raw_spinlock_irqsave)(&lock);
    catch_up(u);
    if (value)
        return *value;
    if (u->kind == GRACE && (offset == 0xc00 || offset == 0xc20))
        return u->enabled;
    if (u->kind == GRACE && offset == 0xe00) /* cycle counter, 64 bits wide, how many */
        return BIT(14) | 63 << 8 | GRACE_COUNTERS;
    if (u->kind == GRACE && offset == 0xe08) /* product and maker */
        return u->product << 20 | 0x36b;
    if (u->kind == CCPI2 && (offset == 0x130 || offset == 0x134))
        return u->count[REG(0x12c) & 7] >> (offset == 0x134 ? 32 : 0);
    return REG(offset);
}
EXPORT_SYMBOL(labhw_read);

void labhw_write(const volatile void __iomem *addr, u64 data)
{
    u32 offset;
    struct unit *u = unit_at(addr, &offset);
    u64 *value = value_at(u, offset);

    guard(raw_spinlock_irqsave)(&lock);
    catch_up(u);
    REG(offset) = data;
    if (value)
        *value = data;
    else if (u->kind == GRACE && offset == 0xc00)
        u->enabled |= data;
    else if (u->kind == GRACE && offset == 0xc20)
        u->enabled &= ~data;
    else if (u->kind == CCPI2 && offset == 0x108 && data & BIT(4))
        memset(u->count, 0, sizeof(u->count));
    else if (u->kind == DDR && offset == 0x248)
        u->count[data & 2 ? DDR_READ_SLOT : DDR_WRITE_SLOT] = 0;
    else if (u->kind == DDR && offset >= 0x160 && offset < 0x1a0 && data & DDR_ENABLE)
        u->count[(offset - 0x160) / 8] = 0; /* the driver expects a start from zero */
}
EXPORT_SYMBOL(labhw_write);

static int set_rate(struct unit *u, u64 event, u32 port, u64 per_second)
{
    struct stream *s = streams;

    catch_up(u);
    while (s < streams + stream_count && (s->unit != u || s->event != event || s->port != port))
        s++;
    if (s == streams + STREAMS)
        return -ENOSPC;
    if (s == streams + stream_count)
        stream_count++;
    *s = (struct stream){u, event, per_second, ktime_get_ns(), 0, port};
    return 0;
}

/* One command per write: add|rate PMU EVENT AMOUNT [PORT], or stop, which ends every rate. */
static ssize_t traffic_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
    char line[128] = "", verb[8], name[32], number[3][24] = {"", "", "0"};
    u64 event, amount;
    u32 port;
    int error = -ENODEV;

    if (size >= sizeof(line) || copy_from_user(line, from, size))
        return -EINVAL;
    if (sysfs_streq(line, "stop")) {
        guard(raw_spinlock_irqsave)(&lock);
        stream_count = 0;
        return size;
    }
    if (sscanf(line, "%7s %31s %23s %23s %23s", verb, name, number[0], number[1], number[2]) < 4 ||
        (strcmp(verb, "add") && strcmp(verb, "rate")) || kstrtou64(number[0], 0, &event) ||
        event > GRACE_CYCLES || kstrtou64(number[1], 0, &amount) ||
        kstrtou32(number[2], 0, &port) || port > 31)
        return -EINVAL;
    guard(raw_spinlock_irqsave)(&lock);
    for_each_unit (u) {
        if (strcmp(u->name, name))
            continue;
        error = 0;
        if (verb[0] == 'a')
            deliver(u, event, port, amount);
        else
            error = set_rate(u, event, port, amount);
    }
    return error ?: size;
}

static int traffic_show(struct seq_file *out, void *unused)
{
    guard(raw_spinlock_irqsave)(&lock);
    for_each_unit (u) {
        /* The slices are programmed alike, and PEM is not programmed at all. */
        if ((u->kind == TAD && u[-1].kind == TAD) || u->kind == PEM)
            continue;
        for (int i = 0; i < values[u->kind].slots; i++) {
            if (counting(u, i) < 0)
                continue;
            seq_printf(out, "%s counter=%d event=0x%llx", u->name, i, counting(u, i));
            if (has_filter(u, i))
                seq_printf(out, " filter=0x%llx", REG(0xa00 + 4 * i));
            seq_putc(out, '\n');
        }
    }
    return 0;
}

static int traffic_open(struct inode *inode, struct file *file)
{
    return single_open(file, traffic_show, NULL);
}

static const struct proc_ops traffic_ops = {
    .proc_open = traffic_open,
    .proc_read = seq_read,
    .proc_lseek = seq_lseek,
    .proc_write = traffic_write,
    .proc_release = single_release,
};

static int __init labhw_init(void)
{
    return proc_create("traffic", 0666, NULL, &traffic_ops) ? 0 : -ENOMEM;
}
module_init(labhw_init);
MODULE_DESCRIPTION("Stand-in uncore counter hardware for pmukit's tests");
MODULE_LICENSE("Dual MIT/GPL");
