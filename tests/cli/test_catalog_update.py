"""catalog update, from every kind of source, and when things go wrong."""
import fcntl
import io
import os
import shutil
import tarfile

import pytest
from harness import SANITIZED, command, machine_file, pmukit, run
from trees import EVENTS, event, write_files, write_tree

BROADWELL = ["--machine", machine_file("broadwell-ep-2s")]
ARCH = "tools/perf/pmu-events/arch"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Starts with a small catalog in use, which is quicker to compare with than the build's."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    folder = tmp_path / "data/pmukit"
    folder.mkdir(parents=True)
    pmukit("catalog", "build", linux(tmp_path / "first", 1), "-o", folder / "pmukit.catalog")
    return folder


def linux(folder, version):
    """A checkout of Linux 9.VERSION, in which the code of the event `marker` is the version."""
    write_tree(folder / ARCH, [event("marker", version, UMask="0x77")])
    makefile = f"#\nVERSION = 9\nPATCHLEVEL = {version}\nSUBLEVEL = 0\n"
    return write_files(folder, {"Makefile": makefile, "kernel/fork.c": ""})


def update(*args, **options):
    return pmukit("catalog", "update", *args, **options)


def version_in_use():
    shown = pmukit("explain", "marker", *BROADWELL).stdout
    return int(shown.split("event=")[1].split(",")[0], 16)


def info():
    return pmukit("catalog", "info", "--format", "json")


def test_a_folder_replaces_the_catalog_once(tmp_path):
    tree = linux(tmp_path / "linux", 2)
    assert "1 with a changed encoding" in update(tree, "--dry-run").stdout and version_in_use() == 1
    assert "From Linux 9.1.0 to Linux 9.2.0" in update(tree).stdout and version_in_use() == 2
    assert "up to date" in update(tree).stdout and len(info().rows(type="kept")) == 2


@pytest.mark.parametrize("form", ["tar", "gztar", "xztar", "zip"])
def test_an_archive(tmp_path, store, form):
    linux(tmp_path / "packed/linux-9.2", 2)
    archive = shutil.make_archive(str(tmp_path / "linux"), form, tmp_path / "packed")
    update(archive)
    assert version_in_use() == 2
    assert info().row("Linux 9.2.0", type="source")["details"]["From"] == archive
    assert not (store / "update.part").exists()


def tar_of(path, tree, *members):
    """`members` are (name, type, link) to put before the tree."""
    with tarfile.open(path, "w") as archive:
        for name, kind, link in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, link
            archive.addfile(member, io.BytesIO())
        archive.add(tree, "linux")
    return path


def test_links_within_an_archive_are_followed(tmp_path):
    tree = linux(tmp_path / "linux", 2)
    (tree / ARCH / "x86/toy/more.json").rename(tree / "elsewhere.json")
    (tree / ARCH / "x86/toy/more.json").symlink_to("../../../../../../elsewhere.json")
    update(tar_of(tmp_path / "a.tar", tree))
    assert version_in_use() == 2


@pytest.mark.parametrize("members, status", [
    ([("../../../../outside/new.json", tarfile.REGTYPE, "")], 1),
    ([("{outside}/new.json", tarfile.REGTYPE, "")], 1),
    ([("a.json", tarfile.SYMTYPE, "{outside}/old.json"), ("a.json", tarfile.REGTYPE, "")], 1),
    ([("a.json", tarfile.LNKTYPE, "{outside}/old.json"), ("a.json", tarfile.REGTYPE, "")], 1),
    ([("linux/door", tarfile.SYMTYPE, "{outside}"),
      ("linux/door/new.json", tarfile.REGTYPE, "")], 0),
])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, members, status):
    outside = write_files(tmp_path / "outside", {"old.json": "kept"})
    members = [(name.format(outside=outside), kind, link.format(outside=outside))
               for name, kind, link in members]
    update(tar_of(tmp_path / "a.tar", linux(tmp_path / "linux", 2), *members), status=status)
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("old.json", "kept")]
    assert version_in_use() == (1 if status else 2)


def test_an_archive_that_is_cut_short_or_too_large_is_refused(tmp_path):
    tree = linux(tmp_path / "linux", 2)
    cut = tmp_path / shutil.make_archive(str(tmp_path / "cut"), "gztar", tree)
    cut.write_bytes(cut.read_bytes()[:-100])
    assert "not a sound" in update(cut, status=1).stderr
    with open(tree / "huge.json", "wb") as huge:
        huge.truncate(65 << 20)
    run(["tar", "-cSf", tmp_path / "huge.tar", "-C", tree, "."])
    assert "limit" in update(tmp_path / "huge.tar", status=1).stderr
    assert version_in_use() == 1


@pytest.fixture
def repository(tmp_path):
    """Its commits are versions 2, 3 and 4, with the tags v2, v3 and v4."""
    folder = tmp_path / "repository"
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(["git", "init", "-q", folder])
    run([*git, "config", "uploadpack.allowFilter", "true"])
    for version in 2, 3, 4:
        linux(folder, version)
        for words in ["add", "."], ["commit", "-m", "next"], ["tag", f"v{version}"]:
            run([*git, *words])
    return folder


def test_a_git_url_at_any_revision(repository):
    url = f"file://{repository}"
    second = run(["git", "-C", repository, "rev-parse", "v2"]).stdout.strip()
    for revision, version in (None, 4), ("v3", 3), (second[:8], 2), ("HEAD~1", 3), (second, 2):
        update(url, *["--revision", revision] * bool(revision))
        assert version_in_use() == version
    assert info().rows(layer="vendor")[0]["details"]["Commit"] == second
    assert "cannot fetch" in update(url, "--revision", "v9", status=1).stderr
    assert "not a revision" in update(url, "--revision=--all", status=1).stderr
    assert version_in_use() == 2


def test_a_checkout_is_read_at_a_revision_and_left_alone(repository):
    update(repository, "-r", "v3", env={"GIT_DIR": str(repository / ".git")})
    assert version_in_use() == 3
    assert run(["git", "-C", repository, "describe", "--tags", "--dirty"]).stdout == "v4\n"


def test_by_default_the_distributions_package(tmp_path):
    """apt is a mock here, which offers a package made on the spot."""
    tree = linux(tmp_path / "packed/linux-source-9.5", 5)
    write_files(tree, {"COPYING": "", "LICENSES/preferred/GPL-2.0": ""})
    root = write_files(tmp_path / "root", {"DEBIAN/control": (
        "Package: linux-source-9.5\nVersion: 1\nArchitecture: all\nMaintainer: -\n"
        "Description: -\n")})
    shutil.make_archive(str(root / "usr/src" / tree.name), "xztar", tree.parent, tree.name)
    run(["dpkg-deb", "--build", root, tmp_path / "linux-source-9.5_1.deb"])
    mocks = write_files(tmp_path / "bin", {
        "apt-get": f'#!/bin/sh\ncase "$*" in *download*) cp {tmp_path}/*.deb . ;; esac\n',
        "apt-cache": "#!/bin/sh\nprintf 'linux-source-6.1\\nlinux-source-9.5\\nVersion: 1\\n'\n"})
    for mock in mocks.iterdir():
        mock.chmod(0o755)
    update(env={"PATH": f"{mocks}:{os.environ['PATH']}",
                "XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert version_in_use() == 5


def test_a_broken_source_leaves_the_old_catalog(tmp_path):
    tree = linux(tmp_path / "linux", 2)
    write_files(tree / ARCH, {"x86/toy/bad.json": '[\n{"EventName": }]'})
    refused = update(tar_of(tmp_path / "a.tar", tree), status=1).stderr
    assert f"pmukit: linux/{ARCH}/x86/toy/bad.json:2:15: error" in refused
    assert "no JSON files" in update(tree / "kernel", status=1).stderr
    assert "No such file" in update(tmp_path / "missing", status=1).stderr
    assert version_in_use() == 1
    update(tree, "--force")
    assert version_in_use() == 2


def test_a_damaged_catalog_is_mended(tmp_path, store):
    (store / "pmukit.catalog").write_text("spoilt")
    update(linux(tmp_path / "linux", 2))
    assert version_in_use() == 2


def test_rolling_back_follows_what_each_update_replaced(tmp_path):
    for version in 2, 3:
        update(linux(tmp_path / "linux", version))
    update("--rollback")
    update(linux(tmp_path / "linux", 4))
    for version in 2, 1:
        update("--rollback")
        assert version_in_use() == version
    update("--rollback=3")
    assert version_in_use() == 3 and info().rows(in_use=True)[0]["name"] == "Linux 9.3.0"
    update("--rollback=0")
    assert info().rows(in_use=True) == []
    assert "Linux 9." not in info().rows(layer="vendor")[0]["name"]
    assert "no update to undo" in update("--rollback", status=1).stderr
    assert "not kept" in update("--rollback=7", status=1).stderr


def test_only_the_last_few_are_kept(tmp_path):
    for version in range(2, 9):
        update(linux(tmp_path / "linux", version))
    assert [row["number"] for row in info().rows(type="kept")] == [4, 5, 6, 7, 8]


def test_a_source_can_be_added_and_renewed(tmp_path):
    for code, expected in (5, "events: 1 added\n"), (6, "events: 1 with a changed encoding\n"):
        more = write_tree(tmp_path / "more", events=[event("extra", code), EVENTS[0]])
        assert expected in update("--add", more).stdout
    assert len(info().rows(layer="vendor")) == 2 and version_in_use() == 1
    assert "event=0x6" in pmukit("explain", "extra", *BROADWELL).stdout


def test_two_updates_do_not_mix(tmp_path, store):
    with open(store / "update.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another update" in update(linux(tmp_path / "linux", 2), status=1).stderr


@pytest.mark.skipif(SANITIZED, reason="the leak checker does not run under strace")
@pytest.mark.parametrize("calls, fault", [
    ("write", "signal=KILL"), ("fsync", "signal=KILL"), ("/^link", "signal=KILL"),
    ("/^rename", "signal=KILL"), ("/^(unlink|rmdir)", "signal=KILL"), ("write", "error=ENOSPC"),
    ("fsync", "error=EIO")])
def test_a_kill_or_a_full_disk_at_any_step_leaves_a_whole_catalog(tmp_path, store, calls, fault):
    archive = tar_of(tmp_path / "a.tar", linux(tmp_path / "linux", 2))
    pristine = shutil.copytree(store, tmp_path / "pristine")
    for step in range(1, 100):
        strace = ["strace", "-o", tmp_path / "log", "-e", f"inject={calls}:{fault}:when={step}"]
        done = run([*strace, *command("catalog", "update", archive)], status=None)
        if done.status == 0 and "INJECTED" not in (tmp_path / "log").read_text():
            break
        assert version_in_use() in ((2,) if done.status == 0 else (1, 2))
        update(archive)
        update("--rollback")
        assert version_in_use() == 1 and not (store / "update.part").exists()
        shutil.rmtree(store)
        shutil.copytree(pristine, store)
    assert 1 < step < 99 and version_in_use() == 2
