"""A file with a few bytes changed is read or refused, and never gives a traceback."""

import gzip
import random
import shutil
from contextlib import suppress

import pytest

from mln import InputError

RECORD = b'{"id": 1, "text": "Ann Lee", "links": [{"start": 0, "end": 3, "target": "Ann"}]}\n'
PAGE = b"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: http://a.example\r\nContent-Type: text/html\r\n"


@pytest.mark.parametrize("kind", ["jsonl", "jsonl.gz", "csv", "xlsx", "xml", "warc", "zip", "tar"])
def test_damaged_files_give_messages(tmp_path, save, save_workbook, read, kind):
    path = tmp_path / f"a.{kind}"
    if kind == "xlsx":
        save_workbook(path.name, [["text"], ["Ann Lee"]])
    elif kind in ("zip", "tar"):
        shutil.make_archive(tmp_path / "a", kind, save("in/a.jsonl", RECORD).parent)
    else:
        contents = {
            "jsonl": RECORD,
            "jsonl.gz": gzip.compress(RECORD, mtime=0),
            "csv": 'id,text\n1,"Ann Lee"\n',
            "xml": "<mediawiki><page><title>A</title><text>Ann Lee</text></page></mediawiki>",
            "warc": PAGE + b"Content-Length: 7\r\n\r\nAnn Lee\r\n\r\n",
        }
        save(path.name, contents[kind])
    assert read(path)["text"].to_list() == ["Ann Lee"]
    whole, draw = path.read_bytes(), random.Random(0)
    for _ in range(40):
        at = draw.randrange(len(whole))
        path.write_bytes(whole[:at] + draw.randbytes(draw.randrange(2)) + whole[at + 1 :])
        with suppress(InputError):
            assert read(path)["text"].null_count() == 0
