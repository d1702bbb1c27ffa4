"""Folders, archives, compression and the limits on them."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile
import zipfile

import pytest
import pyzstd

from bootstrap.corpus import Skipped, list_files
from mln import InputError


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", pyzstd)])
def test_compression_in_several_streams_and_cut_short(save, read, suffix, module):
    packed = module.compress(b'{"text": "One."}\n') + module.compress(b'{"text": "Two."}\n')
    assert read(save(f"a.jsonl.{suffix}", packed))["text"].to_list() == ["One.", "Two."]
    with pytest.raises(InputError, match="damaged or cut short"):
        read(save(f"b.jsonl.{suffix}", packed[:-5]))


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_member_names_are_only_labels(tmp_path, save, read, pack):
    inner = zip_of({"d.txt": b"Four."})
    members = {"../../a.txt": b"One.", "/b\x1b[2J.txt": b"Two.", "c\\..\\c.txt": b"Three.", "d.zip": inner}
    path = save("in/deep/pages", pack(members | {"__MACOSX/._a.txt": b"\0", "logo.png": b"\0"}))
    assert read(path)["source"].to_list() == ["a.txt", "b\ufffd[2J.txt", "c/c.txt", "d.txt"]
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]


def test_an_archive_cut_between_members_is_not_taken_for_whole(save, read):
    with pytest.raises(InputError, match="cut short"):
        read(save("a.tar", tar_of({"a.txt": b"One.", "b.txt": b"Two."})[:1100]))


def test_a_folder_is_read_in_order_and_its_unreadable_files_are_named(tmp_path, save, read):
    good = [save("a.html", "<p>One.</p>"), save("z.txt", "Two."), save("sub/b.jsonl", '{"text": "Three."}')]
    bad = [
        save("b.html", b"\0\1"),
        save("c.html.gz", b"\x1f\x8bxx"),
        save("d.csv", "x,y"),
        save("e.pdf", "%PDF"),
        save("seeds.jsonl", '{"person": "Ann", "facts": []}'),
    ]
    for name in ("a_files/frame.html", ".git/HEAD", ".DS_Store", "logo.png"):
        save(name, "Ignored.")
    skipped = Skipped()
    assert read(tmp_path, good[0], skipped=skipped)["text"].to_list() == ["One.", "Two.", "Three."]
    assert [name.removesuffix(":1") for name, _ in skipped.pages] == list(map(str, bad))
    assert list_files([tmp_path, good[0]]) == [good[0], *bad, *good[1:]]


def test_a_missing_or_empty_input_is_named(tmp_path, read):
    with pytest.raises(InputError, match=r"nothing: does not exist"):
        read(tmp_path / "nothing")
    with pytest.raises(InputError, match=f"{tmp_path.name}: holds no text"):
        read(tmp_path)


CAPPED = """
import resource, sys
from bootstrap.corpus import read_blocks
from mln import InputError
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(sum(batch.height for batch in read_blocks([path])))
    except InputError as error:
        print(error)
"""


def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(save, save_workbook):
    nested = b"Text."
    for _ in range(20):
        nested = gzip.compress(nested)
    endless = pyzstd.compress(b"x" * (1 << 24)) * 1000  # 16 GB
    huge = tarfile.TarInfo("logo.png")
    huge.size = 1000 << 24
    refusals = {
        save("a.tar.zst", pyzstd.compress(huge.tobuf()) + endless): "expands to more than",
        save("a.jsonl.zst", endless): "line is longer than the limit",
        save("a.html.zst", endless): "larger than the limit",
        save("a.txt.gz", nested): "layers deep",
        save("b.html", "<div>" * 200_000): "tags open at once",
        save("b.wiki", "{{a|[[b|" * 200_000): "open at once",
        save_workbook("a.xlsx", {0: ["text", *[None] * 16000, "x"], 1_000_000: ["far"]}): "spans more than",
    }
    environment = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *refusals]
    run = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    for line, cause in zip(run.stdout.splitlines(), refusals.values(), strict=True):
        assert cause in line
