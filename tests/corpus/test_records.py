"""Blocks from JSON Lines and tables."""

import gzip
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.corpus import BLOCK_SCHEMA, limits, lines, read_blocks
from bootstrap.corpus.ids import UniqueIds
from mln import InputError

ROWS = [("1", "Zoë Brandt, “Zo”, was born in Köln."), ("2", ' She said "no";\ntwice. ')]
JSONL = "".join(json.dumps({"id": id, "text": text}, ensure_ascii=False) + "\n" for id, text in ROWS)
CSV = 'id,text\n1,"Zoë Brandt, “Zo”, was born in Köln."\n2," She said ""no"";\ntwice. "\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSONL),
        ("no-suffix", JSONL),
        ("a.jsonl", "\ufeff\n" + JSONL.replace("\n", "\r\n\r\n")),
        ("a.jsonl", JSONL.replace("\n", "\r")),
        ("a.jsonl", JSONL.encode("utf-16")),
        ("a.jsonl", JSONL.encode("cp1252")),
        ("a.jsonl", JSONL.replace('"text"', '"Text "').replace('"id"', '"ID"')),
        ("a.jsonl", JSONL.replace('"1"', "1").replace('"2"', "2.0")),
        ("a.jsonl", JSONL.replace("}", ', "score": NaN, "source": NaN}')),
        ("a.json", json.dumps([{"id": id, "text": text} for id, text in ROWS], indent=2)),
        ("a.csv", CSV),
        ("a.csv", CSV.encode("utf-16")),
        ("a.csv", "My blocks\n\n" + CSV.replace("id,text", " ID ,Text").replace("\n2,", "\n,\nid,text\n2,")),
        ("a.csv", "sep=;\n" + CSV.replace("id,", "id;").replace("1,", "1;").replace("2,", "2;")),
        (
            "a.tsv.gz",
            gzip.compress(CSV.replace("id,", "id\t").replace("1,", "1\t").replace("2,", "2\t").encode()),
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_blocks(save, read, name, content):
    blocks = read(save(name, content))
    assert blocks.schema == BLOCK_SCHEMA
    assert blocks.select("id", "text").rows() == ROWS


def test_workbook_with_a_title_and_numeric_ids(save_workbook, read):
    path = save_workbook("a.xlsx", [["My blocks"], [], ["Id", "Text"], [1, ROWS[0][1]], [], [2, ROWS[1][1]]])
    assert read(path).select("id", "text").rows() == ROWS


def test_every_field_survives_json_lines_and_parquet(tmp_path, save, read):
    record = {"id": "a", "text": "Ann Lee", "source": "s", "person": "Ann", "title": "T"}
    record["links"] = [{"start": 0, "end": 3, "target": "Ann Lee"}]
    blocks = read(save("a.jsonl", json.dumps(record | {"other": [1]})))
    assert blocks.to_dicts() == [record]
    blocks.write_parquet(tmp_path / "a[1].parquet")
    assert read(tmp_path / "a[1].parquet").equals(blocks)
    assert read(save("b.parquet.gz", gzip.compress((tmp_path / "a[1].parquet").read_bytes()))).equals(blocks)


def test_missing_ids_name_the_line_and_repeated_ids_stay_apart(save, read):
    path = save(
        "a.jsonl", '{"id":"x","text":"a"}\n\n{"text":"b"}\n{"id":"x","text":"c"}\n{"id":" ","text":"d"}'
    )
    assert read(path)["id"].to_list() == ["x", "a.jsonl:3", "x#2", "a.jsonl:5"]


@given(st.lists(st.lists(st.sampled_from(["a", "b", "a#2", "a#3", "a#2#2"]), max_size=6), max_size=6))
def test_ids_are_unique_and_keep_their_start(batches):
    ids = UniqueIds()
    claimed = [name for batch in batches for name in ids.claim(pl.Series(batch, dtype=pl.String))]
    written = [name for batch in batches for name in batch]
    assert len(set(claimed)) == len(written)
    assert all(new.startswith(old) for new, old in zip(claimed, written, strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_batches_do_not_depend_on_how_the_file_is_read(save, monkeypatch, encoding):
    # In UTF-16, these two letters hold the bytes of a line end between them.
    texts = [f"{number} \u0a05\u0100 " + "é" * (number % 17) for number in range(200)]
    content = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\r\n" for text in texts)
    path = save("a.jsonl", content.encode(encoding))
    whole = [batch.rows() for batch in read_blocks([path], batch_characters=100)]
    monkeypatch.setattr(lines, "RUN_BYTES", 150)
    assert [batch.rows() for batch in read_blocks([path], batch_characters=100)] == whole
    assert [row[1] for batch in whole for row in batch] == texts
    lengths = [[len(row[1]) for row in batch] for batch in whole[:-1]]
    assert all(sum(batch[:-1]) < 100 <= sum(batch) for batch in lengths)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + '\n{"text": "cut', r"a.jsonl:4:10: broken JSON"),
        ("a.jsonl", JSONL + "[1]", r"a.jsonl:3:1: this is not a JSON object"),
        ("a.jsonl", JSONL + '{"body": "x"}', r"a.jsonl:3: the record has no `text`.*body"),
        ("a.jsonl", JSONL + '{"text": ["x"]}', r"a.jsonl:3: `text` is not a string"),
        ("a.jsonl", JSONL + '{"text": "x", "links": ["y"]}', r"a.jsonl:3: `links` cannot be read"),
        ("a.jsonl", '{"text": "x", "links": [{"start": 0, "end": 9}]}', r"a.jsonl:1: a link lies outside"),
        ("a.jsonl", '{"text": "x", "a": ' + "[" * 100_000, r"a.jsonl:1: the JSON is nested too deeply"),
        ("a.jsonl", "\n\n", r"a.jsonl: holds no text"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-9], r"a.jsonl.gz: is damaged or cut short"),
        ("a.csv", "id,body\n1,x\n", r"a.csv:1: has no header row with a column named text"),
        ("a.csv", CSV + "3,one, two\n", r"a.csv:5: has 3 cells under 2 headers"),
        ("a.csv", CSV + '3,"open\n4,x\n', r"a.csv:5: broken quoting"),
        ("a.csv", "text,Text\na,b\n", r"two columns named 'text'"),
        ("a.xlsx", "id,text", r"a.xlsx: is not a readable .xlsx"),
        ("a.parquet", "PAR1 and no more", r"a.parquet: is not readable Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_bad_records_name_their_place(save, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_a_long_block_is_read_and_one_past_the_limit_is_refused(save, read):
    assert read(save("a.jsonl", json.dumps({"text": "word " * 200_000}))).height == 1
    with pytest.raises(InputError, match=r"b.jsonl:1: the text is longer than the limit"):
        read(save("b.jsonl", json.dumps({"text": "x" * (limits.BLOCK_CHARACTERS + 1)})))
