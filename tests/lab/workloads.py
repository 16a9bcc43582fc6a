"""Known traffic for the lab's stand-in hardware, and what it should add up to."""
import zlib

from chip_facts import CYCLES, DMC, FILTERS, L3C, events_of

MULTIPLIED = {L3C: 16, DMC: 8, "tad": 4}


class Known:
    """Gives every event that the recipes use a different amount on each unit and port."""

    def __init__(self, units, *recipes):
        """`units(pmu, socket)` names a family's units on a socket; it is asked for 0 to 3."""
        self.units = units
        self.events = list(dict.fromkeys((pmu, code) for pmu, code, _ in events_of(*recipes)))

    @staticmethod
    def ports(pmu, code):
        return range(FILTERS[pmu][1] if pmu in FILTERS and code != CYCLES else 1)

    @staticmethod
    def amount(unit, code, port):
        return 1000 + zlib.crc32(f"{unit} {code} {port}".encode()) % 100_000

    def script(self, name):
        """Shell words that write the workload to /tmp/NAME."""
        lines = [f"echo add {unit} {code} {self.amount(unit, code, port)} {port}"
                 for socket in range(4) for pmu, code in self.events
                 for unit in self.units(pmu, socket) for port in self.ports(pmu, code)]
        return "\n".join([f"cat >/tmp/{name} <<END", "exec >/proc/traffic", *lines, "END", ""])

    def counter(self, socket, only=None):
        """The `count` of chip_facts.py for a socket, or for only one of its units."""
        def count(pmu, code, mask=None):
            return MULTIPLIED.get(pmu, 1) * sum(
                self.amount(unit, code, port) for unit in self.units(pmu, socket)
                for port in self.ports(pmu, code)
                if only in (None, unit) and (mask is None or mask >> port & 1))
        return count


def one_a_socket(sockets):
    return lambda pmu, socket: [f"{pmu}_{socket}"] * (socket < sockets)


def sockets_of(run):
    """The labels of the sockets, in order. They are the firmware's numbers, and not 0, 1, 2."""
    labels = {row["scope"] for row in run.rows() if "scope" in row}
    return sorted(labels, key=lambda label: int(label[1:]))


def values(run, name, **wanted):
    return [row["value"] for row in run.rows(name=name, **wanted)]


# Defines `tell ORDER` for the workload of a pmukit that is given CONTROL.
CONTROL = "--control fifo:/tmp/control,/tmp/ack"
TELL = """
rm -f /tmp/control /tmp/ack; mkfifo /tmp/control /tmp/ack
echo 'echo $1 >/tmp/control; read -r _ </tmp/ack' >/usr/bin/tell; chmod +x /usr/bin/tell
"""
