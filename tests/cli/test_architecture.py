"""The code and the docs keep to what docs/architecture.md and the README say."""
import json
import re
from pathlib import Path

from harness import BUILD, SOURCE, pmukit


def test_each_folder_includes_only_what_the_table_allows():
    text = (SOURCE / "docs/architecture.md").read_text()
    table = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", text, re.M)
    allowed = {}
    for folder, uses in table:
        allowed[folder] = {folder, "base"}.union(*map(allowed.get, re.findall(r"\w+", uses)))
    assert set(allowed) == {path.name for path in (SOURCE / "src").iterdir()}
    for folder in allowed:
        for path in (SOURCE / "src" / folder).rglob("*.[ch]"):
            assert set(re.findall(r'#include "(\w+)/', path.read_text())) <= allowed[folder], path


def test_no_preset_builds_in_a_folder_of_the_default_build():
    """Each would overwrite the other's lists of tests and of files to install."""
    targets = (BUILD / "CMakeFiles/TargetDirectories.txt").read_text().splitlines()
    taken = {Path(path).relative_to(BUILD).parts[0] for path in targets}
    presets = json.loads((SOURCE / "CMakePresets.json").read_text())["configurePresets"]
    assert "tests" in taken
    assert not taken & {Path(preset["binaryDir"]).name for preset in presets}


def test_every_link_in_the_docs_leads_somewhere():
    for page in [SOURCE / "README.md", *(SOURCE / "docs").rglob("*.md")]:
        for link in re.findall(r"\]\(([^):#]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), f"{page}: {link}"


def test_every_command_has_help_and_a_man_page():
    commands = [path.stem.split("_") for path in (SOURCE / "src/cli/commands").glob("*.c")]
    assert len(commands) > 10
    for words in commands:
        assert pmukit(*words, "--help").stdout.startswith(f"Usage: pmukit {' '.join(words)}")
        assert (SOURCE / f"man/pmukit-{words[0]}.1.scd").exists()
