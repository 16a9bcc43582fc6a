"""What each cell and metric of the chips should be, by event code and apart from data/.

`count(pmu, code, filter=None)` gives one socket's count over one second, summed over the units of
that PMU family. A filter of None means every port. The pretend machines and the lab each supply
their own `count`.
"""
CYCLES = 0x100000000
SCF, PCIE, CNVLINK = "nvidia_scf_pmu", "nvidia_pcie_pmu", "nvidia_cnvlink_pmu"
C2C0, C2C1 = "nvidia_nvlink_c2c0_pmu", "nvidia_nvlink_c2c1_pmu"
FILTERS = {PCIE: ("root_port", 10), CNVLINK: ("rem_socket", 4), C2C0: ("port", 2),
           C2C1: ("port", 2)}
RD_BYTES, WR_BYTES, RD_REQ, WR_REQ, ALL_REQ, RD_OUTS = 0x0, 0x2, 0x6, 0x8, 0xa, 0xc  # + 1: remote

# Beats read, bytes written, reads in flight, read requests; write-back and other write requests.
FABRIC = {"cmem": (0x1a5, 0x1db, 0x1a7, 0x1a6, 0x1ac, 0x1ca),
          "gmem": (0x16d, 0x1a0, 0x16f, 0x16e, 0x174, 0x17b),
          "remote": (0x1a2, 0x1a1, 0x1a3, 0x1a4)}
DDR, PEM = "mrvl_ddr_pmu", "mrvl_pcie_rc_pmu"
L3C, DMC, CCPI2 = "uncore_l3c", "uncore_dmc", "uncore_ccpi2"
PACKETS = {"request": 0x3d, "snoop": 0x65, "data": 0x105, "gic": 0x12d}


def link(count, pmu, *ends, mask=None):
    """Bytes read and written; an end is 0 for local memory and 1 for remote."""
    return tuple(sum(count(pmu, code + end, mask) for end in ends) for code in (RD_BYTES, WR_BYTES))


def fabric(count, target):
    return 32 * count(SCF, FABRIC[target][0]), count(SCF, FABRIC[target][1])


def added(*flows):
    return tuple(map(sum, zip(*flows)))


def link_latency(count, pmu, end):
    return count(pmu, RD_OUTS + end) / count(pmu, RD_REQ + end) / count(pmu, CYCLES) * 1e9


def fabric_latency(count, in_flight, requests):
    return count(SCF, in_flight) / count(SCF, requests) / count(SCF, CYCLES) * 1e9


def grace_hopper(count):
    """{(source, destination): (bytes read, bytes written)}, and then the totals likewise."""
    here, there = "memory+gpu-memory", "remote-memory+remote-gpu-memory"
    cells = {
        ("pcie", here): link(count, PCIE, 0), ("pcie", there): link(count, PCIE, 1),
        ("gpu-ats", "memory"): link(count, C2C0, 0), ("gpu-ats", there): link(count, C2C0, 1),
        ("gpu-nonats", here): link(count, C2C1, 0), ("gpu-nonats", there): link(count, C2C1, 1),
        ("cpu+remote-cpu", "memory"): fabric(count, "cmem"),
        ("cpu+remote-cpu", "gpu-memory"): fabric(count, "gmem"),
        ("cpu", there): fabric(count, "remote"),
        ("remote-device", here): link(count, CNVLINK, 0, 1)}
    return cells, {
        ("any", here): arriving(count, cells), ("pcie", "any-memory"): link(count, PCIE, 0, 1),
        ("gpu-ats+gpu-nonats", "any-memory"):
        added(link(count, C2C0, 0, 1), link(count, C2C1, 0, 1))}


def lone_grace_hopper(count):
    here = "memory+gpu-memory"
    cells = {("pcie", here): link(count, PCIE, 0), ("gpu-ats", "memory"): link(count, C2C0, 0),
             ("gpu-nonats", here): link(count, C2C1, 0), ("cpu", "memory"): fabric(count, "cmem"),
             ("cpu", "gpu-memory"): fabric(count, "gmem")}
    return cells, {("any", here): arriving(count, cells), ("gpu-ats+gpu-nonats", "any-memory"):
                   added(link(count, C2C0, 0), link(count, C2C1, 0))}


def superchip(count):
    cells = {("pcie", "memory"): link(count, PCIE, 0),
             ("pcie", "remote-memory"): link(count, PCIE, 1),
             ("cpu+remote-cpu", "memory"): fabric(count, "cmem"),
             ("cpu", "remote-memory"): fabric(count, "remote"),
             ("remote-pcie", "memory"): link(count, C2C0, 0, 1)}
    return cells, {("any", "memory"): arriving(count, cells),
                   ("pcie", "any-memory"): link(count, PCIE, 0, 1)}


def arriving(count, cells):
    """The fabric has counted some of the PCIe PMU's writes, so none of those is added."""
    read, written = added(*(flow for (_, to), flow in cells.items() if "remote" not in to))
    return read, written - count(PCIE, WR_BYTES)


def odyssey(count):
    return {("any", "memory"): (64 * count(DDR, 0x65), 64 * count(DDR, 0x64)),
            ("pcie", "any-memory"): (4 * count(PEM, 0xf), 4 * count(PEM, 0x4)),
            ("cpu", "pcie"): (4 * count(PEM, 0x5), 4 * count(PEM, 0xe))}, {}


def thunderx2(count):
    return {("any", "memory"): (64 * count(DMC, 0xf), 64 * count(DMC, 0xb))}, {}


def flows(run, scope, *, total=False, **wanted):
    """What pmukit printed for one socket, in the form of the functions above."""
    found = {}
    for row in run.rows(scope=scope, total=total, unit="B/s", **wanted):
        flow = found.setdefault((row["source"], row["destination"]), {})
        assert row["direction"] not in flow, f"shown twice: {row}"
        flow[row["direction"]] = row["bytes"]
    return {cell: (flow["read"], flow["write"]) for cell, flow in found.items()}


def memory_metrics(read, written):
    return {"memory_bandwidth_read": read / 1e6, "memory_bandwidth_write": written / 1e6,
            "memory_bandwidth_total": (read + written) / 1e6}


def grace_link_metrics(count, name, pmu):
    cycles = count(pmu, CYCLES)
    metrics = {f"{name}_frequency": cycles / 1e9,
               f"{name}_request_rate": (count(pmu, ALL_REQ) + count(pmu, ALL_REQ + 1)) / cycles,
               f"{name}_reads_in_flight": (count(pmu, RD_OUTS) + count(pmu, RD_OUTS + 1)) / cycles}
    for end, where in enumerate(("local", "remote")):
        read, written = link(count, pmu, end)
        metrics |= {f"{name}_{where}_read_bandwidth": read / 1e6,
                    f"{name}_{where}_write_bandwidth": written / 1e6,
                    f"{name}_{where}_read_latency": link_latency(count, pmu, end),
                    f"{name}_{where}_read_size": read / count(pmu, RD_REQ + end),
                    f"{name}_{where}_write_size": written / count(pmu, WR_REQ + end)}
    return metrics


def grace_fabric_metrics(count, target, slots):
    _, _, in_flight, reads, *writes = FABRIC[target]
    read, written = fabric(count, target)
    cycles, name = count(SCF, CYCLES), f"scf_{target}"
    metrics = {f"{name}_read_bandwidth": read / 1e6, f"{name}_write_bandwidth": written / 1e6,
               f"{name}_read_latency": fabric_latency(count, in_flight, reads),
               f"{name}_read_size": read / count(SCF, reads),
               f"{name}_reads_in_flight": count(SCF, in_flight) / cycles,
               f"{name}_read_utilization": 100 * count(SCF, reads) / slots / cycles}
    if writes:
        requests = sum(count(SCF, code) for code in writes)
        metrics |= {f"{name}_write_size": written / requests,
                    f"{name}_write_utilization": 100 * requests / slots / cycles}
    return metrics


def grace_metrics(count):
    metrics = memory_metrics(*fabric(count, "cmem"))
    for name, pmu in ("pcie", PCIE), ("c2c0", C2C0), ("c2c1", C2C1), ("cnvlink", CNVLINK):
        metrics |= grace_link_metrics(count, name, pmu)
    for target, slots in ("cmem", 8), ("gmem", 4), ("remote", 2):
        metrics |= grace_fabric_metrics(count, target, slots)
    for n in range(4):
        metrics |= {
            f"scf_socket_{n}_read_bandwidth": 32 * count(SCF, 0x101 + n) / 1e6,
            f"scf_socket_{n}_write_bandwidth":
            (32 * count(SCF, 0x109 + n) + count(SCF, 0x17c + n)) / 1e6,
            f"scf_socket_{n}_read_latency": fabric_latency(count, 0x115 + n, 0x12d + n)}
    gpu_reads, gpu_writes = added(link(count, C2C0, 0, 1), link(count, C2C1, 0, 1))
    hbm_reads, hbm_writes = fabric(count, "gmem")
    return metrics | {"scf_frequency": count(SCF, CYCLES) / 1e9,
                      "scf_cache_miss_ratio": 100 * count(SCF, 0xf1) / count(SCF, 0xf2),
                      "c2c_to_gpu_bandwidth": (gpu_reads + hbm_writes) / 1e6,
                      "c2c_from_gpu_bandwidth": (gpu_writes + hbm_reads) / 1e6}


def odyssey_metrics(count, controllers):
    def tad(code):
        return count("tad", code)
    cells, _ = odyssey(count)
    read, written = cells["pcie", "any-memory"]
    return memory_metrics(*cells["any", "memory"]) | {
        "tad_miss_ratio": 100 - 100 * tad(0x1f) / tad(0x20),
        "tad_cache_hit_ratio": 100 * tad(0x1e) / tad(0x20),
        "tad_allocation_rate": tad(0x1c) / 1e6, "tad_allocation_ratio": 100 * tad(0x1c) / tad(0x20),
        "tad_dtg_allocation_rate": tad(0x1a) / 1e6, "tad_ltg_allocation_rate": tad(0x1b) / 1e6,
        "tad_requests_per_cycle": tad(0x3) / tad(0xff),
        "tad_retry_rate": 100 * tad(0x10) / tad(0x3),
        "tad_request_occupancy": tad(0x24) / tad(0xff),
        "tad_buffer_occupancy": tad(0x23) / tad(0xff),
        "ddr_row_hit_ratio": 100 - 100 * count(DDR, 0xd) / count(DDR, 0xe),
        "ddr_bus_utilization": 100 * (count(DDR, 0x9) + count(DDR, 0x8)) / count(DDR, 0x2d),
        "ddr_frequency": count(DDR, 0x2d) / controllers / 1e9,
        "pcie_read_bandwidth": read / 1e6, "pcie_write_bandwidth": written / 1e6,
        "pcie_read_latency": count(PEM, 0x6) / count(PEM, 0x7)}


def thunderx2_metrics(count):
    def l3c(*codes):
        return sum(count(L3C, code) for code in codes)
    sent = {kind: count(CCPI2, code) for kind, code in PACKETS.items()}
    return memory_metrics(*thunderx2(count)[0]["any", "memory"]) | {
        "dmc_data_bandwidth": 64 * count(DMC, 0xd) / 1e6, "dmc_frequency": count(DMC, 0x1) / 8e9,
        "l3c_read_hit_ratio": 100 * l3c(0x17) / l3c(0xd),
        "l3c_read_miss_rate": (l3c(0xd) - l3c(0x17)) / 1e6,
        "l3c_read_bandwidth": 64 * l3c(0xd) / 1e6, "l3c_writeback_bandwidth": 64 * l3c(0xe) / 1e6,
        "l3c_invalidate_hit_ratio": 100 * l3c(0x15) / l3c(0x10),
        "l3c_invalidate_write_hit_ratio": 100 * l3c(0x14) / l3c(0xf),
        "l3c_hit_ratio": 100 * l3c(0x17, 0x15, 0x14) / l3c(0xd, 0x10, 0xf),
        "ccpi2_snoops_per_request": sent["snoop"] / sent["request"],
        "ccpi2_data_bandwidth": 64 * sent["data"] / 1e6,
    } | {f"ccpi2_{kind}_packet_rate": packets for kind, packets in sent.items()}


def events_of(*recipes):
    """The (pmu, code, filter) that these functions of `count` ask for."""
    asked = {}
    for recipe in recipes:
        recipe(lambda pmu, code, mask=None: asked.setdefault((pmu, code, mask), 1))
    return list(asked)
