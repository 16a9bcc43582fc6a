"""Made-up programs for a Broadwell core, whose counts agree with each other at every moment.

A workload is a story for the pretend kernel (tests/pretend/story.c): a set of states, and the state
that each CPU is in during each millisecond.
"""
import math
import re
from array import array
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Callable

MACHINE = "broadwell-ep-2s"
TICK_MS = 4
REFERENCE_CYCLES_A_MS = 2.2e6
VARIANTS = 12  # of each behaviour: a program is never quite the same from moment to moment
IDLE = -1

# The usual weight of each thing that a slot can be spent on.
CAUSES = dict(light=30, heavy=2, mispredict=5, clear=0.7, unknown_branch=1, icache=2, itlb=1,
              dsb_switch=1, lcp=0.3, mite=4, dsb=3, l1=5, l2=2, l3=4, dram=6, store=2,
              divider=1, ports=10)

Numbers = dict[str, float]


@dataclass
class State:
    counts: Numbers  # of each event, in a millisecond
    slots: Numbers  # likewise, of each top-down category of level 1


def make_state(weights: Numbers, habits: Numbers) -> State:
    """What the counters count while the slots are shared out in proportion to the weights."""
    weights = dict(weights, resteer=(weights["mispredict"] + weights["clear"]) / 2,
                   ms_switch=0.3 * weights["heavy"])
    share = {cause: weight / sum(weights.values()) for cause, weight in weights.items()}

    def total(causes: str) -> float:
        return sum(share[cause] for cause in causes.split())

    retiring, wasted = total("light heavy"), total("mispredict clear")
    latency = total("resteer unknown_branch icache itlb dsb_switch lcp ms_switch")
    frontend = latency + total("mite dsb")
    retired, recovery = 4 * retiring, 0.3 * wasted
    issued = retired + 4 * wasted - 2 * recovery
    instructions = 4 * share["light"] / habits["uops"] + share["heavy"] / 2
    stalls = total("l1 l2 l3 dram") + (share["divider"] + latency) / 2
    narrow = share["ports"] + share["divider"] / 2
    floating = 4 * share["light"] * habits["floating"]
    per_cycle = {
        "cpu_clk_unhalted.thread": 1,
        "cpu_clk_unhalted.thread_any": 1,  # the core's other thread is idle
        "cpu_clk_unhalted.ref_tsc": 1 / habits["turbo"],
        "cpu_clk_unhalted.ref_xclk": 1 / habits["turbo"] / 22,
        "cpu_clk_unhalted.one_thread_active": 1 / habits["turbo"] / 22,
        "inst_retired.any": instructions,
        "inst_retired.x87": 0.02 * floating,
        "uops_retired.retire_slots": retired,
        "uops_issued.any": issued,
        "int_misc.recovery_cycles": recovery,
        "int_misc.recovery_cycles_any": recovery,
        "br_misp_retired.all_branches": share["mispredict"] / 24,
        "machine_clears.count": share["clear"] / 24,
        "baclears.any": share["unknown_branch"] / 12,
        "idq_uops_not_delivered.core": 4 * frontend,
        "idq_uops_not_delivered.cycles_0_uops_deliv.core": latency,
        "icache.ifdata_stall": share["icache"],
        "itlb_misses.stlb_hit": share["itlb"] / 28,
        "itlb_misses.walk_completed": share["itlb"] / 70,
        "cpu/itlb_misses.walk_duration,cmask=1/": 0.4 * share["itlb"],
        "dsb2mite_switches.penalty_cycles": share["dsb_switch"],
        "ild_stall.lcp": share["lcp"],
        "idq.ms_switches": share["ms_switch"] / 2,
        "idq.ms_uops": 4 * share["heavy"] * issued / retired,
        "idq.all_mite_cycles_4_uops": (1 - habits["cached"]) * issued / 8,
        "idq.all_mite_cycles_any_uops": (1 - habits["cached"]) * issued / 8 + 2 * share["mite"],
        "idq.all_dsb_cycles_4_uops": habits["cached"] * issued / 8,
        "idq.all_dsb_cycles_any_uops": habits["cached"] * issued / 8 + 2 * share["dsb"],
        "cycle_activity.stalls_total": stalls,
        "cycle_activity.stalls_mem_any": total("l1 l2 l3 dram"),
        "cycle_activity.stalls_l1d_miss": total("l2 l3 dram"),
        "cycle_activity.stalls_l2_miss": total("l3 dram"),
        "mem_load_uops_retired.l3_hit": share["l3"] / 30,
        "mem_load_uops_retired.l3_miss": share["dram"] / 210,
        "resource_stalls.sb": share["store"],
        "rs_events.empty_cycles": latency / 2,
        "arith.fpu_div_active": share["divider"],
        "uops_executed.cycles_ge_1_uop_exec": 1 - stalls,
        "uops_executed.cycles_ge_2_uops_exec": 1 - stalls - 0.9 * narrow,
        "uops_executed.cycles_ge_3_uops_exec": 1 - stalls - narrow,
        "fp_arith_inst_retired.scalar": floating * (1 - habits["vector"]),
        "fp_arith_inst_retired.vector": floating * habits["vector"],
    }
    cycles = REFERENCE_CYCLES_A_MS * habits["turbo"]
    level_1 = dict(tma_retiring=retiring, tma_bad_speculation=wasted, tma_frontend_bound=frontend,
                   tma_backend_bound=1 - retiring - wasted - frontend)
    return State({name: round(rate * cycles) for name, rate in per_cycle.items()},
                 {name: part * cycles for name, part in level_1.items()})


def make_behaviour(random: Random) -> list[State]:
    weights = {cause: usual * random.lognormvariate(0, 0.8) for cause, usual in CAUSES.items()}
    bottleneck = random.choices(list(CAUSES), [math.sqrt(usual) for usual in CAUSES.values()])[0]
    weights[bottleneck] += sum(weights.values()) * random.uniform(0, 1.5)
    habits = dict(turbo=random.uniform(1, 1.3), uops=random.uniform(1, 1.4),
                  floating=0.5 * random.random() ** 2, vector=random.random(),
                  cached=random.random())
    unrest = random.uniform(0.05, 0.3)
    return [make_state({cause: weight * random.lognormvariate(0, unrest)
                        for cause, weight in weights.items()}, habits) for _ in range(VARIANTS)]


# Each kind gives, from the lengths in ticks of the tools' rotations, the stretches that follow one
# another: a behaviour, and for how many milliseconds. They are drawn until the run is long enough.
Stretches = Callable[[], list[tuple[int, float]]]


def steady(random: Random, rotations: list[int]) -> Stretches:
    return lambda: [(0, 1000)]


def phased(random: Random, rotations: list[int]) -> Stretches:
    phases, usual = random.randint(2, 5), 20 * 30 ** random.random()
    return lambda: [(phase, usual * random.lognormvariate(0, 0.7)) for phase in range(phases)]


def bursty(random: Random, rotations: list[int]) -> Stretches:
    burst, share = random.uniform(2, 30), random.uniform(0.03, 0.25)
    return lambda: [(0, random.expovariate(share / burst)),
                    (random.randint(1, 2), random.expovariate(1 / burst))]


def partly_idle(random: Random, rotations: list[int]) -> Stretches:
    busy, idle, behaviours = random.uniform(2, 60), random.uniform(0.2, 0.8), random.randint(1, 3)
    return lambda: [(random.randrange(behaviours), random.expovariate(1 / busy)),
                    (IDLE, random.expovariate((1 - idle) / (idle * busy)))]


def in_step(random: Random, rotations: list[int]) -> Stretches:
    period = random.choice(rotations) * TICK_MS
    first = round(period * random.uniform(0.15, 0.85))
    return lambda: [(0, first), (1, period - first)]


def short(random: Random, rotations: list[int]) -> Stretches:
    behaviours = random.randint(1, 3)
    return lambda: [(phase, random.uniform(10, 150)) for phase in range(behaviours)]


KINDS = {kind.__name__: kind for kind in (steady, phased, bursty, partly_idle, in_step, short)}


@cache
def configs() -> dict[str, int]:
    """What perf opens for each core event."""
    table = Path(__file__).parents[1] / f"tests/pretend/expected/{MACHINE}.encodings.tsv"
    found = {name.lower(): int(config, 16) for name, config in
             re.findall(r"^(\S+)\tcpu\[\d+\]=(\w+)", table.read_text(), re.M)}
    found["cpu/itlb_misses.walk_duration,cmask=1/"] = found["itlb_misses.walk_duration"] | 1 << 24
    return found


class Workload:
    def __init__(self, kind: str, seed: int, rotations: list[int]):
        random = Random(f"{kind} {seed}")
        self.kind = kind
        self.milliseconds = random.randint(*((100, 400) if kind == "short" else (1000, 6000)))
        self.states = [state for _ in range(5) for state in make_behaviour(random)]
        self.states.append(State(*(dict.fromkeys(numbers, 0.0)
                                   for numbers in vars(self.states[0]).values())))
        draw = KINDS[kind](random, rotations)
        cpus, in_lockstep = random.choice([(1, True)] * 4 + [(4, True), (4, False)])
        courses = [self.course(random, draw) for _ in range(cpus)]
        self.lines = [self.vary(random, courses[0] if in_lockstep else course)
                      for course in courses]
        # A task's counters stand still while it sleeps; those of a CPU do not.
        self.target = ["-C", f"0-{cpus - 1}"] if cpus > 1 or kind == "partly_idle" else []

    def course(self, random: Random, draw: Stretches) -> list[int]:
        """The behaviour in each millisecond."""
        start = random.randrange(1000)
        course: list[int] = []
        while len(course) < start + self.milliseconds:
            for behaviour, length in draw():
                course += [behaviour] * max(1, round(length))
        return course[start:][:self.milliseconds]

    def vary(self, random: Random, course: list[int]) -> list[int]:
        line, variant = [], 0
        for behaviour in course:
            variant = random.randrange(VARIANTS) if random.random() < 0.25 else variant
            idle = len(self.states) - 1
            line.append(idle if behaviour == IDLE else behaviour * VARIANTS + variant)
        return line

    def events(self) -> list[str]:
        return list(self.states[0].counts)

    def total(self, part: Callable[[State], Numbers]) -> Numbers:
        uses = Counter(state for line in self.lines for state in line)
        return {name: sum(part(self.states[state])[name] * n for state, n in uses.items())
                for name in part(self.states[0])}

    def true_counts(self) -> Numbers:
        return self.total(lambda state: state.counts)

    def true_level_1(self) -> Numbers:
        slots = self.total(lambda state: state.slots)
        return {name: 100 * count / sum(slots.values()) for name, count in slots.items()}

    def tell(self, path: Path) -> dict[str, str]:
        """Writes the story, and returns the environment in which the pretend kernel plays it."""
        story = array("d", [len(self.events()), len(self.states), len(self.lines),
                            self.milliseconds, TICK_MS])
        for event in self.events():
            story.extend([configs()[event], *(state.counts[event] for state in self.states)])
        for line in self.lines:
            story.extend(line)
        path.write_bytes(story.tobytes())
        return {"FAKEPMU_STORY": str(path), "FAKEPMU_DURATION": str(self.milliseconds * 10**6)}
