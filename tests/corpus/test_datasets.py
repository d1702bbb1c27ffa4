"""The data sets' download, on a local repository, and their converters, on invented inputs."""

import gzip
import json
import runpy
import subprocess
import tarfile
from pathlib import Path

import pytest

from bootstrap.corpus.seeds import read_seeds
from mln import InputError

DATASETS = Path(__file__).resolve().parents[2] / "datasets"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(DATASETS)
    return lambda path: runpy.run_path(str(DATASETS / path))


def records_in(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def values_of(record):
    return [(fact["type"], record["text"][slice(*fact["spans"][0])]) for fact in record["facts"]]


def test_each_card_names_the_sources_of_its_script(script):
    scripts = sorted(DATASETS.glob("*/prepare.py"))
    assert len(scripts) > 10
    for path in scripts:
        card = path.with_name("README.md").read_text(encoding="utf-8")
        assert all(f"`{source.repository}` | `{source.commit}`" in card for source in script(path)["SOURCES"])


def test_a_download_is_pinned_to_its_commit_and_paths(script, save, tmp_path):
    def git(*arguments):
        command = ["git", "-C", tmp_path / "host/a/b", "-c", "user.name=a", "-c", "user.email=a@a.example"]
        return subprocess.run(
            [*command, *arguments], check=True, capture_output=True, text=True
        ).stdout.strip()

    save("host/a/b/other.txt", "unwanted")
    git("init")
    for content in ("first", "second"):
        save("host/a/b/data/set.txt", content)
        git("add", ".")
        git("commit", "-m", content)
    upstream = script("upstream.py")
    source = upstream["Source"]("a/b", git("rev-parse", "HEAD~"), ("data",))
    place = tmp_path / "raw", (tmp_path / "host").as_uri()
    clone = upstream["download"](source, *place)
    assert (clone / "data/set.txt").read_text() == "first" and not (clone / "other.txt").exists()
    with pytest.raises(InputError, match="has no missing"):
        upstream["download"](source._replace(paths=("missing",)), *place)
    (upstream["download"](source, *place) / "data/set.txt").write_text("edited")
    with pytest.raises(InputError, match="differs from commit"):
        upstream["download"](source, *place)


def test_culotta(script, save, tmp_path):
    html = (
        '<b>Ann Lee</b> (<a href="/wiki/May_3" relation="birth_day">May 3</a>, '
        '<a relation="birth_year">1901</a>)'
        ' &amp; <a href="/wiki/Ely">Ely</a> married <a relation="husband">Bo Chan</a>.'
    )
    with tarfile.open(save("datasets/wikipedia_datav1.0.tar.gz", b""), "w:gz") as archive:
        archive.add(
            save("wikipedia.train", f"url=http://en.wikipedia.org/wiki/Ann_Lee\n{html}\n\n"), "w.train"
        )
    script("culotta/prepare.py")["convert"](tmp_path, tmp_path)
    [record] = records_in(tmp_path / "gold/culotta.jsonl")
    assert (record["person"], record["text"]) == ("Ann Lee", "Ann Lee (May 3, 1901) & Ely married Bo Chan.")
    assert values_of(record) == [("birth_date", "May 3, 1901"), ("spouse", "Bo Chan")]
    assert len(record["judged"]) == 4


def test_redocred(script, save, tmp_path):
    document = {
        "sents": [["Ann", "Lee", "(", "1901", ")", "wrote", '"', "Dyes", '"', "."], ["Lee", "left", "."]],
        "vertexSet": [
            [{"type": "PER", "sent_id": 0, "pos": [0, 2]}, {"type": "PER", "sent_id": 1, "pos": [0, 1]}],
            [{"type": "MISC", "sent_id": 0, "pos": [7, 8]}],
        ],
        "labels": [{"h": 0, "t": 1, "r": "P800"}, {"h": 1, "t": 0, "r": "P50"}],
    }
    save("data/dev_revised.json", json.dumps([document]))
    script("redocred/prepare.py")["convert"](tmp_path, tmp_path)
    [record] = records_in(tmp_path / "gold/redocred.jsonl")
    assert record["text"] == 'Ann Lee (1901) wrote "Dyes". Lee left.'
    assert values_of(record) == [("work", "Dyes")] and record["facts"][0]["subject"] == ["Ann Lee", "Lee"]


def test_knowledgenet(script, save, tmp_path):
    text = "Ann Lee has been a chemist at Fenland Dyeworks since 1930."
    documents = [
        {"documentId": "7", "source": name, "documentText": f"Ann\n{text}"} for name in ("web", "DBpedia")
    ]
    save("dataset/test-no-facts.json", "\n".join(map(json.dumps, documents)))
    convert = script("knowledgenet/prepare.py")["convert"]
    convert(tmp_path, tmp_path)
    expected = [{"id": "kn-7-1", "text": text, "source": "knowledgenet:7"}]
    assert records_in(tmp_path / "corpus/knowledgenet.jsonl.gz") == expected
    save("dataset/test-no-facts.json", "{}")
    with pytest.raises(InputError, match="no field 'source'"):
        convert(tmp_path, tmp_path)


def test_wikipedia_corpora(script, save, tmp_path):
    text = "Ann Lee made dyes" + " and more dyes" * 8
    for folder in ("text", "data"):
        save(
            f"{folder}/AA/wiki_00",
            f'<doc id="9" url="u" title="A &amp; B">\nA & B\n\n{text}\nShort.\n</doc>\n',
        )
    script("wikipedia_corpora/prepare.py")["convert"](tmp_path, tmp_path, tmp_path)
    expected = [{"id": "lt-9-0", "text": text, "source": "A & B"}]
    assert records_in(tmp_path / "corpus/wikipedia-late.jsonl.gz") == expected


def test_freebase_and_pantheon(script, save, tmp_path, fact_types):
    save("benchmarks/FB13/entity2id.txt", "3\nann_lee\t0\nely\t1\nchemist\t2\n")
    save("benchmarks/FB13/relation2id.txt", "3\nplace_of_birth\t0\nprofession\t1\nlocation\t2\n")
    save("benchmarks/FB13/train2id.txt", "3\n0 1 0\n0 2 1\n0 1 2\n")
    save("data/pantheon.tsv", "name\tbirthcity\tbirthyear\tgender\toccupation\nBo\tOther\t-384\tMale\tPOET\n")
    script("freebase_pantheon/prepare.py")["convert"](*[tmp_path] * 4)
    seeds = read_seeds(tmp_path / "knowledge", fact_types)
    expected = {"Ann Lee": ["Ely", "chemist"], "Bo": ["-0383", "poet", "male"]}
    assert {seed.person: [fact.value for fact in seed.facts] for seed in seeds} == expected


def test_treebanks_are_packed_as_the_tagger_reads_them(script, save, tmp_path):
    parts = [f"en_ewt-ud-{part}.conllu" for part in ("dev", "test", "train")]
    gum = ["xml/GUM_bio_a.xml", "xml/GUM_fiction_a.xml", "coref/gum/tsv/GUM_bio_a.tsv"]
    for name in ("LICENSE.txt", "README.md", *parts, *gum):
        save(name, name)
    for name in ("ewt", "gum"):
        script(f"{name}/prepare.py")["convert"](tmp_path, tmp_path)
    with tarfile.open(tmp_path / "tagging/gum.tar.xz") as archive:
        assert archive.getnames() == [
            "gum/LICENSE.txt",
            "gum/coref_tsv/GUM_bio_a.tsv",
            "gum/xml/GUM_bio_a.xml",
        ]
    with tarfile.open(tmp_path / "tagging/ud-english-ewt.tar.xz") as archive:
        assert archive.extractfile(f"ud-english-ewt/{parts[2]}").read().decode() == parts[2]
