/* Imitates the ET-SoC-1's privilege rules and firmware. The program runs in U-mode with no access
 * to any counter, so that each use of one traps here. HARTS is defined on the command line. */
#include "board.h"
#include "emulator.h"
#include "pmu.h"

#define PMU_CONTROL UINT64_C(0x1c0100068)

enum { A0 = 10, A1, A2, A3, X31 = 31 };
enum { SYSTEM_OPCODE = 0x73, CSRRW = 1, CSRRS = 2, CSRRWI = 5 };
enum { MEMORY_SHIRES = 8, BLOCK_COUNTERS = 3 };

static struct hart {
    bool in_firmware, is_waiting;
    uint64_t mcounteren, scounteren, evicted;
} harts[HARTS];

/* One trap is handled at a time. */
static int busy;
static unsigned ended, waiting, status;
static uint64_t traffic[(EMULATOR_BANKS + MEMORY_SHIRES) * BLOCK_COUNTERS];
static uint64_t dump_address, dump_size;

static void lock(void)
{
    while (__atomic_exchange_n(&busy, 1, __ATOMIC_ACQUIRE))
        ;
}

static void unlock(void)
{
    __atomic_store_n(&busy, 0, __ATOMIC_RELEASE);
}

[[gnu::weak]] void firmware(unsigned hart)
{
    pmu_select_stock(hart);
    harts[hart].mcounteren = harts[hart].scounteren = 0x1f8;
}

static void run_program(unsigned hart)
{
    emulator_barrier();
    firmware(hart);
    emulator_ask(EMULATOR_LEAVE_FIRMWARE, 0, 0);
    emulator_barrier();
    kernel(hart);
    emulator_ask(EMULATOR_RETURN, 0, 0);
}

void board_main(unsigned hart)
{
    harts[hart].in_firmware = true;
    pmu_reset(hart);
    board_enter_user_mode(run_program, hart);
}

static const void *at(uint64_t address)
{
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr): from a register */
}

static void release_barrier(void)
{
    if (waiting && waiting + ended == HARTS) {
        waiting = 0;
        for (unsigned hart = 0; hart < HARTS; hart++)
            if (harts[hart].is_waiting)
                board_wake(hart);
    }
}

static void wait_at_barrier(unsigned hart)
{
    harts[hart].is_waiting = true;
    waiting++;
    release_barrier();
    unlock();
    board_sleep(hart);
    lock();
    harts[hart].is_waiting = false;
}

[[noreturn]] static void end_hart(void)
{
    if (++ended == HARTS) {
        board_send(at(dump_address), dump_size);
        board_exit(status);
    }
    release_barrier();
    unlock();
    board_halt();
}

[[noreturn]] static void fail(const void *why, size_t length)
{
    board_send(why, length);
    board_exit(EMULATOR_FAILED);
}

static uint64_t read_block(uint64_t block, uint64_t counter)
{
    return counter < BLOCK_COUNTERS ? traffic[block * BLOCK_COUNTERS + counter] : UINT64_MAX;
}

static uint64_t serve_call(unsigned hart, const uint64_t *x)
{
    static const char wild[] = "firmware was given a shire or a bank that does not exist";
    switch (x[A0]) {
    case 9:
        if (x[A1] >= 34 || x[A2] >= 4)
            fail(wild, sizeof wild - 1);
        return read_block(x[A1] * 4 + x[A2], x[A3]);
    case 10:
        return x[A1] < MEMORY_SHIRES ? read_block(EMULATOR_BANKS + x[A1], x[A2]) : 0;
    case EMULATOR_HAPPEN:
        pmu_happen(hart, (unsigned)x[A1], x[A2]);
        return 0;
    case EMULATOR_CLOCK:
        pmu_clock(hart, x[A1]);
        return 0;
    case EMULATOR_TRAFFIC:
        return x[A1] < sizeof traffic / sizeof *traffic ? traffic[x[A1]] += x[A2] : UINT64_MAX;
    case EMULATOR_LATE_CARRY:
        pmu_delay_carry(hart);
        return 0;
    case EMULATOR_BARRIER:
        wait_at_barrier(hart);
        return 0;
    case EMULATOR_DUMP:
        dump_address = x[A1];
        return dump_size = x[A2];
    case EMULATOR_FAIL:
        fail(at(x[A1]), x[A2]);
    case EMULATOR_EVICTED:
        return harts[hart].evicted;
    case EMULATOR_LEAVE_FIRMWARE:
        return harts[hart].in_firmware = false;
    case EMULATOR_RETURN:
        end_hart();
    default:
        return UINT64_MAX;
    }
}

static uint64_t *enable_register(struct hart *state, unsigned csr)
{
    if (!state->in_firmware || (csr != 0x306 && csr != 0x106))
        return nullptr;
    return csr == 0x306 ? &state->mcounteren : &state->scounteren;
}

static bool read_csr(unsigned hart, unsigned csr, uint64_t *value)
{
    struct hart *state = &harts[hart];
    uint64_t *enable = enable_register(state, csr);
    if (csr >= 0xc03 && csr <= 0xc08 &&
        (state->in_firmware || (state->mcounteren & state->scounteren) >> (csr - 0xc00) & 1))
        *value = pmu_read(hart, csr - 0xc03, board_read(mepc));
    else if (csr == 0xcd0 || (csr == 0xf14 && state->in_firmware))
        *value = hart;
    else if (enable)
        *value = *enable;
    else
        return false;
    return true;
}

static bool write_csr(unsigned hart, unsigned csr, uint64_t value, const uint64_t *x)
{
    struct hart *state = &harts[hart];
    uint64_t *enable = enable_register(state, csr);
    if (csr >= 0x323 && csr <= 0x328 && state->in_firmware)
        pmu_select(hart, csr - 0x323, value);
    else if (enable)
        *enable = value;
    else if (csr == 0x89f && value >> 58 == 3 && x[X31] == 64)
        state->evicted += (value & 15) + 1;
    else
        return csr == 0x830 && value == 6;
    return true;
}

/* Only plain reads and plain writes pass: RTLMIN-6488 makes the other forms unsafe. */
static bool serve_instruction(unsigned hart, uint64_t *x)
{
    uint64_t word = board_read(mtval);
    unsigned csr = word >> 20 & 0xfff, source = word >> 15 & 31, form = word >> 12 & 7;
    unsigned destination = word >> 7 & 31;
    if ((word & 0x7f) != SYSTEM_OPCODE)
        return false;
    if (form == CSRRS && !source)
        return read_csr(hart, csr, &x[destination]);
    return (form == CSRRW || form == CSRRWI) && !destination &&
           write_csr(hart, csr, form == CSRRW ? x[source] : source, x);
}

/* Returns the length of a store to this hart's own pmu_ctrl, or 0 for any other. */
static unsigned serve_store(unsigned hart, const uint64_t *x)
{
    uint64_t own = PMU_CONTROL + ((uint64_t)(hart / 64) << 22) + ((hart / 16 % 4) << 16);
    if (board_read(mtval) != own || !harts[hart].in_firmware)
        return 0;
    const uint16_t *halves = at(board_read(mepc));
    bool compressed = (halves[0] & 3) != 3;
    pmu_control(hart / 16, x[compressed ? 8 + (halves[0] >> 2 & 7) : halves[1] >> 4 & 31]);
    return compressed ? 2 : 4;
}

void board_trap(uint64_t x[32])
{
    lock();
    unsigned hart = (unsigned)board_read(mhartid), length = 0;
    uint64_t cause = board_read(mcause);
    if (cause == USER_CALL) {
        x[A0] = serve_call(hart, x);
        length = 4;
    } else if (cause == ILLEGAL_INSTRUCTION) {
        length = serve_instruction(hart, x) ? 4 : 0;
    } else if (cause == STORE_FAULT) {
        length = serve_store(hart, x);
    }
    if (!length) { /* as on the chip, any other trap ends the kernel */
        status = EMULATOR_KERNEL_TRAPPED;
        end_hart();
    }
    board_write(mepc, board_read(mepc) + length);
    unlock();
}
