"""Small trees of definitions in the layout of Linux's pmu-events/arch."""
import json

MAP = "Family-model,Version,Filename,EventType\nGenuineIntel-6-4F,v1,toy,core\n"


def event(name, code, **fields):
    return {"EventName": name, "EventCode": hex(code), "BriefDescription": name.lower(), **fields}


def metric(name, formula, unit=None, **fields):
    scale = {"ScaleUnit": unit} if unit else {}
    return {"MetricName": name, "MetricExpr": formula, **scale, **fields}


EVENTS = [event("CORE.CLOCKS", 0x3c), event("CORE.WORK", 0xc0), event("CACHE.HIT", 0x24),
          event("CACHE.MISS", 0x25), event("BOX.BEATS", 0x1, Unit="CBOX", PerPkg="1"),
          event("BOX.READS", 0x2, Unit="CBOX", PerPkg="1")]


def write_files(folder, files):
    """A value that is not text or bytes is written as JSON."""
    for name, content in files.items():
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=1, ensure_ascii=False)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_tree(folder, entries=(), *, events=EVENTS, mapfile=MAP, files=None):
    """A tree with one model, toy, which is for the pretend Broadwell machines."""
    return write_files(folder, {"x86/mapfile.csv": mapfile, "x86/toy/events.json": events,
                                "x86/toy/more.json": list(entries), **(files or {})})


def as_on_windows(folder):
    for path in folder.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    return folder
