import threading

import numpy as np
import polars as pl
import pytest

from bootstrap.runs.fingerprints import fingerprint
from bootstrap.runs.lock import locked
from bootstrap.runs.shards import Shards
from bootstrap.runs.workers import Workers
from mln import InputError


def fill(folder, items, settings="same"):
    """The shards' contents, the items that had to be computed, and the shards."""
    computed = []

    def shout(item):
        computed.append(item)
        return {"out": item.upper().encode()}

    shards = list(Shards(folder, settings).fill(Workers(1), shout, items))
    return "".join((shard / "out").read_text() for shard in shards), "".join(computed), shards


def test_only_new_items_are_computed(tmp_path):
    assert fill(tmp_path, "bdf")[:2] == ("BDF", "bdf")
    assert fill(tmp_path, "bcdef")[:2] == ("BCDEF", "ce")
    assert fill(tmp_path, "fb")[:2] == ("FB", "")
    assert fill(tmp_path, "fb", settings="other")[:2] == ("FB", "fb")


def test_damaged_shards_are_computed_again(tmp_path):
    _, _, (emptied, unsealed, short_of_a_file, _) = fill(tmp_path, "abcd")
    (emptied / "out").write_bytes(b"")
    (unsealed / "seal").unlink()
    (short_of_a_file / "out").unlink()
    assert fill(tmp_path, "abcd")[:2] == ("ABCD", "abc")


def test_fingerprints_tell_contents_apart():
    def scaled(factor):
        return lambda item: item * factor

    def values():
        frames = [pl.DataFrame(table) for table in ({"a": [1, 2]}, {"a": [2, 1]}, {"b": [1, 2]})]
        lists = [["ab", "c"], ["a", "bc"], [["a"], "b"], [["a", "b"]], {"a": "b"}]
        arrays = [np.zeros(2), np.zeros((1, 2)), np.zeros(2, np.int64)]
        return [None, 1, 1.0, "1", b"1", scaled(2), scaled(3), *lists, *frames, *arrays]

    prints = [fingerprint(value) for value in values()]
    assert len(set(prints)) == len(prints)
    assert prints == [fingerprint(value) for value in values()]


def test_a_file_counts_by_its_content(tmp_path):
    for name, text in {"a": "x", "b": "x", "c": "y"}.items():
        (tmp_path / name).write_text(text)
    assert fingerprint(tmp_path / "a") == fingerprint(tmp_path / "b") != fingerprint(tmp_path / "c")


def test_what_cannot_be_inspected_matches_nothing():
    lock = threading.Lock()
    assert fingerprint(lock) != fingerprint(lock)


def test_a_folder_has_one_holder_and_keeps_no_trace(tmp_path):
    folder = tmp_path / "out"
    with locked(folder):
        with pytest.raises(InputError, match="another run is writing here"), locked(folder):
            pass
        assert folder.is_dir()
    assert not folder.exists()
