"""Intel and AMD machines besides those of tests/machines: their PMUs, as Linux 6.12's drivers
describe them, on the topology of a small Broadwell."""
import re

from harness import DEVICES, machine_variant

BOX = "event=:0-7 umask=:8-15 edge=:18 inv=:23 thresh=:24-31"
WIDE_BOX = f"{BOX} umask=:8-15,32-55"
FREE = "event=:0-7 umask=:8-15"
CORE = "event=:0-7 umask=:8-15 edge=:18 pc=:19 inv=:23 cmask=:24-31"
ATOM = f"{CORE} offcore_rsp=1:0-63 ldlat=1:0-15"
BIG = f"{ATOM} frontend=1:0-23"
ZEN = "event=:0-7,32-35 umask=:8-15 edge=:18 inv=:23 cmask=:24-31"
ZEN_L3 = "event=:0-7 umask=:8-15 coreid=:42-44 enallslices=:46 enallcores=:47 sliceid=:48-50 " \
         "threadmask=:56-57"
OLD_FABRIC = "event=:0-7,32-35,59-60 umask=:8-15"
ZEN_4 = {"cpu": ZEN, "amd_l3": ZEN_L3, "amd_df": "event=:0-7,32-37 umask=:8-15,24-27",
         "amd_umc_0 amd_umc_1": "event=:0-7 rdwrmask=:8-9"}
IIO = f"{BOX} thresh=:24-35 ch_mask=:36-47 fc_mask=:48-50"
CHA = f"{BOX} umask=:8-15,32-63 tid_en=:16 filter_tid=1:0-9"
OLD_CBOX = f"{BOX} tid_en=:19 filter_tid=1:0-5 filter_state=1:17-23 filter_nid=1:32-47 " \
           "filter_opc=1:52-60 filter_c6=1:61 filter_nc=1:62 filter_isoc=1:63"
OLD_SERVER = {"cpu": f"{ATOM} any=:21", "cbox_0 cbox_1": OLD_CBOX,
              "qpi_0": f"{BOX} event=:0-7,21", "ha_0 imc_0 irp r2pcie r3qpi_0 sbox_0 ubox": BOX,
              "pcu": "event=:0-7 occ_sel=:14-15 edge=:18 inv=:23 thresh=:24-28"}
SKYLAKE_SERVER = {
    "cpu": f"{BIG} any=:21",
    "cha_0 cha_1": f"{BOX} tid_en=:19 filter_tid=1:0-8 filter_state=1:17-26 filter_opc0=1:41-50",
    "iio_0": f"{BOX} thresh=:24-35 ch_mask=:36-43 fc_mask=:44-46", "iio_free_running_0": FREE,
    "upi_0": f"{BOX} umask=:8-15,32-43,45-55",
    "imc_0 irp_0 m2m_0 m2pcie_0 m3upi_0 pcu ubox": BOX}

# The folder of Linux's event files: the CPU, and each PMU's format files.
MODELS = {
    "amdzen2": ("AuthenticAMD-23-31-0", {
        "cpu": ZEN, "amd_df": OLD_FABRIC,
        "amd_l3": "event=:0-7 umask=:8-15 slicemask=:48-51 threadmask=:56-63"}),
    "amdzen3": ("AuthenticAMD-25-1-1", {"cpu": ZEN, "amd_l3": ZEN_L3, "amd_df": OLD_FABRIC}),
    "amdzen4": ("AuthenticAMD-25-11-1", ZEN_4),
    "amdzen5": ("AuthenticAMD-26-2-1", ZEN_4),
    "jaketown": ("GenuineIntel-6-2D-7", OLD_SERVER),
    "ivytown": ("GenuineIntel-6-3E-4", OLD_SERVER),
    "haswellx": ("GenuineIntel-6-3F-2", OLD_SERVER),
    "skylake": ("GenuineIntel-6-9E-A", {
        "cpu": f"{BIG} any=:21", "cbox_0 cbox_1 arb": f"{FREE} edge=:18 inv=:23 cmask=:24-28"}),
    "skylakex": ("GenuineIntel-6-55-4", SKYLAKE_SERVER),
    "cascadelakex": ("GenuineIntel-6-55-7", SKYLAKE_SERVER),
    "icelakex": ("GenuineIntel-6-6A-6", {
        "cpu": BIG, "cha_0 cha_1": f"{CHA} umask=:8-15,32-57 tid_en=:19", "iio_0": IIO,
        "upi_0": WIDE_BOX, "m2m_0": f"{BOX} umask=:8-15,32-39",
        "imc_0 irp_0 m2pcie_0 m3upi_0 pcu ubox": BOX,
        "iio_free_running_0 imc_free_running_0": FREE}),
    "sapphirerapids": ("GenuineIntel-6-8F-8", {
        "cpu": BIG, "cha_0 cha_1": CHA, "iio_0": IIO, "iio_free_running_0 imc_free_running_0": FREE,
        "imc_0 irp_0 m2m_0 m2pcie_0 m3upi_0 upi_0 mdf_0 cxlcm_0 cxldp_0": WIDE_BOX, "pcu": BOX}),
    "graniterapids": ("GenuineIntel-6-AD-1", {
        "cpu": BIG, "cha_0 cha_1": CHA, "iio_0": IIO, "pcu_0 pcu_1 ubox_0": BOX,
        "imc_0 irp_0 b2cmi_0 b2cxl_0 b2hot_0 b2upi_0 upi_0 mdf_sbo_0 cxlcm_0": WIDE_BOX}),
    "sierraforest": ("GenuineIntel-6-AF-3", {
        "cpu": f"{CORE} offcore_rsp=1:0-63 ldlat=1:0-15 snoop_rsp=1:0-63", "cha_0": CHA,
        "iio_0": IIO, "imc_0 irp_0 b2cmi_0 upi_0": WIDE_BOX, "pcu_0": BOX}),
}


def other_machine(model, folder):
    identifier, pmus = MODELS[model]
    vendor, family, number, stepping = identifier.split("-")

    def change(files):
        for path in [path for path in files if re.match(f"{DEVICES}/(uncore|cpu/format)", path)]:
            del files[path]
        files["/proc/cpuinfo"] = (f"processor\\t: 0\\nvendor_id\\t: {vendor}\\n"
                                  f"cpu family\\t: {family}\\nmodel\\t\\t: {int(number, 16)}\\n"
                                  f"model name\\t: Pretend @ 2.00GHz\\n"
                                  f"stepping\\t: {int(stepping, 16)}\\n")
        units = [(name, fields) for names, fields in pmus.items() for name in names.split()]
        for index, (name, fields) in enumerate(units):
            pmu = f"{DEVICES}/{name if re.match('cpu|amd', name) else 'uncore_' + name}"
            if name != "cpu":
                files.update({f"{pmu}/type": 20 + index, f"{pmu}/cpumask": 0})
            for field, bits in (field.split("=") for field in fields.split()):
                files[f"{pmu}/format/{field}"] = f"config{bits}"
    return machine_variant("broadwell-ep-1s-smtoff", folder / f"{model}.machine", change)
