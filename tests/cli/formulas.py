"""Evaluates the metrics of a folder in perf's format on made-up counts, without pmukit."""
import json
import math
import random
import re

TOKEN = re.compile(r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)|(?P<literal>#\w+)"
                   r"|(?P<name>[A-Za-z_](?:[\w.:@]|\\[-,=])*)")
WORDS = {"if", "else", "min", "max", "d_ratio", "source_count"}
SAME_EVENT = {"slots": "topdown.slots", "tsc": "msr/tsc", "event=0x0": "unc_c_clockticks"}


def entries(folder):
    """Every object in the folder's lists, each with its file's name under "file"."""
    for path in sorted(folder.glob("*.json")):
        content = json.loads(path.read_text())
        if isinstance(content, list):
            yield from ({**entry, "file": path.name} for entry in content)


def named(folder, key):
    return {(entry[key], entry.get("Unit")): entry for entry in entries(folder) if key in entry}


def canonical(event):
    """One spelling for all the ways of writing an event."""
    pmu, terms, letters = "", *event.replace("\\", "").partition(":")[::2]
    if "@" in event:
        pmu, terms, letters = event.replace("\\", "").split("@")
    name, *rest = terms.lower().split(",")
    if pmu == "msr":
        name, rest = f"msr/{name}", []
    if pmu.lower().startswith("unc_"):
        name, rest = pmu.lower(), [name, *rest]
    values = sorted((key, int(value or "1", 0))
                    for key, _, value in (term.partition("=") for term in rest))
    return f"{SAME_EVENT.get(name, name)} {values} {letters} {pmu.endswith('_0')}"


class Metrics:
    def __init__(self, folder, unit=None):
        self.by_name = {name.lower(): entry for (name, own), entry
                        in named(folder, "MetricName").items() if own == unit}
        self.code = {}

    def compiled(self, text):
        def translate(token):
            if token["number"] or token[0] in WORDS:
                return token[0]
            return f"meaning({token[0]!r})"
        if text not in self.code:
            python = TOKEN.sub(translate, text).replace("&", " and ").replace("|", " or ")
            self.code[text] = compile(python, text[:40], "eval")
        return self.code[text]

    def value(self, name, seed, smt):
        """As it is shown, so with its scale."""
        literals = {"#smt_on": smt, "#core_wide": 1, "#num_packages": 2, "#num_dies": 2,
                    "#num_cores": 44, "#num_cpus_online": 44 << smt, "#has_pmem": 0,
                    "#system_tsc_freq": 2.2e9, "duration_time": 3}
        known = {}

        def meaning(word):
            if word not in known:
                metric = self.by_name.get(word.lower())
                known[word] = (literals[word.lower()] if word.lower() in literals
                               else evaluate(metric["MetricExpr"]) if metric
                               else random.Random(f"{seed} {canonical(word)}").uniform(1e8, 1e9))
            return known[word]

        def evaluate(text):
            return eval(self.compiled(text), {"meaning": meaning, "source_count": lambda _: 22,
                                              "d_ratio": lambda a, b: b and a / b})
        scale = re.match(r"[\d.]+", self.by_name[name].get("ScaleUnit", "1"))
        assert scale
        try:
            return meaning(name) * float(scale[0])
        except ZeroDivisionError:
            return math.inf


def differing(ours, theirs):
    """The names in common, and those of them whose values differ in any of a few trials."""
    common = ours.by_name.keys() & theirs.by_name.keys()
    trials = [(seed, smt) for seed in range(4) for smt in (0, 1)]
    return common, {name for name in common for trial in trials
                    if not math.isclose(ours.value(name, *trial), theirs.value(name, *trial),
                                        rel_tol=1e-9, abs_tol=1e-9)}
