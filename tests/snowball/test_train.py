import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from bootstrap.commands.train import train
from bootstrap.corpus import read_blocks
from bootstrap.corpus.seeds import read_seeds
from bootstrap.fact_types import FORMULAS
from bootstrap.joint.settings import Loop, Settings
from bootstrap.joint.storage import load_model
from bootstrap.snowball import run_snowball
from mln import InputError

AWARD = "\naward:\n  values: [name, organization]\n  keywords: [win, won, awarded]\n"
SEEDS = 20


def birth(person):
    return f"{person.name} was born in {person.town} in {person.year}. She later toured {person.visited}."


def origin(person):
    return f"{person.name} hails from {person.town}. She later toured {person.visited}."


def facts_of(person):
    return [{"type": "birth_place", "value": person.town}, {"type": "birth_date", "value": str(person.year)}]


def extracted(folder, text):
    return set(load_model(folder).summarize([text]).facts.select("type", "value").rows())


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def seeds(people, write_lines):
    records = [
        {"person": each.name, "facts": facts_of(each), "blocks": [{"text": birth(each), "bio": True}]}
        for each in people[:SEEDS]
    ]
    return write_lines("seeds.jsonl", records)


@pytest.fixture
def corpus(people, write_lines):
    texts = [tell(each) for each in people[SEEDS:] for tell in (birth, origin)]
    return write_lines("corpus.jsonl", [{"id": index, "text": text} for index, text in enumerate(texts)])


@pytest.fixture
def base(seeds, tmp_path):
    train(tmp_path / "base", [seeds])
    return tmp_path / "base"


def test_the_loop_learns_a_pattern_that_no_seed_shows(seeds, corpus, tmp_path, capsys):
    run = tmp_path / "run"
    train(run, [seeds], [corpus], rounds=3)
    sentence = "Edith Marlowe hails from Lisbon. She later toured Oslo."
    assert extracted(run / "rounds/1", sentence) == set()
    assert extracted(run, sentence) == {("birth_place", "Lisbon")}

    record = yaml.safe_load((run / "run.yaml").read_text())
    promoted = (run / "rounds/1/new_facts.jsonl").read_text().splitlines()
    assert record["rounds"][0]["promoted"] == len(promoted) > 0
    assert "hail" in (run / "rounds/2/new_patterns.jsonl").read_text()
    assert "<svg" in (run / "growth.svg").read_text()
    printed = capsys.readouterr().err
    assert "Round 2: " in printed and record["stopped_because"] in printed


def test_an_interrupted_run_continues_unless_its_inputs_changed(untrained, seeds, corpus, tmp_path):
    known = read_seeds(seeds, untrained.fact_types)
    model = replace(untrained, settings=Settings(loop=Loop(rounds=2)))

    def interrupt(line):
        if line.startswith("Round 1"):
            raise KeyboardInterrupt

    def run(folder, seeds):
        with pytest.raises(KeyboardInterrupt):
            run_snowball(model, known, tmp_path / folder, read_blocks([corpus]), report=interrupt)
        lines = []
        run_snowball(model, seeds, tmp_path / folder, read_blocks([corpus]), report=lines.append)
        return lines

    run_snowball(model, known, tmp_path / "unbroken", read_blocks([corpus]))
    assert "Continuing after round 1" in run("continued", known)
    assert files_of(tmp_path / "continued") == files_of(tmp_path / "unbroken")
    assert run("changed", known[1:])[1].startswith("Round 1")


def test_a_table_of_facts_is_located_in_the_corpus(people, corpus, tmp_path):
    rows = [f"{each.name},{each.town},{each.year}\n" for each in people[SEEDS : 2 * SEEDS]]
    (tmp_path / "table.csv").write_text("person,birth_place,birth_date\n" + "".join(rows))
    train(tmp_path / "run", [tmp_path / "table.csv"], [corpus], rounds=1)
    assert extracted(tmp_path / "run", birth(people[0])) == {
        tuple(fact.values()) for fact in facts_of(people[0])
    }


def test_a_dev_file_chooses_the_round(seeds, corpus, write_lines, tmp_path):
    blocks = [
        {"text": "Edith Marlowe hails from Lisbon.", "facts": []},
        {"text": "Edith Marlowe was born in Oslo.", "facts": [{"type": "birth_place", "spans": [[26, 30]]}]},
    ]
    run = tmp_path / "run"
    train(run, [seeds], [corpus], rounds=3, dev=write_lines("dev.jsonl", blocks))
    assert yaml.safe_load((run / "run.yaml").read_text())["kept_round"] == 1
    assert (run / "model.mln").read_text() == (run / "rounds/1/model.mln").read_text()
    assert (run / "model.mln").read_text() != (run / "rounds/2/model.mln").read_text()


@pytest.mark.parametrize("start", ["base", "default"])
def test_a_new_type_is_added_to_a_model_without_python(start, request, people, write_lines, tmp_path):
    (tmp_path / "types.yaml").write_text((FORMULAS / "fact_types.yaml").read_text() + AWARD)
    records = [
        {
            "person": each.name,
            "facts": [{"type": "award", "value": each.prize}],
            "blocks": [{"text": f"{each.name} won the {each.prize}. She later toured {each.visited}."}],
        }
        for each in people[:SEEDS]
    ]
    init = request.getfixturevalue("base") if start == "base" else Path("default")
    train(
        tmp_path / "run",
        [write_lines("awards.jsonl", records)],
        init=init,
        fact_types=tmp_path / "types.yaml",
    )
    found = extracted(tmp_path / "run", "Edith Marlowe was born in Lisbon. She won the Tennant Medal.")
    assert found == {("birth_place", "Lisbon"), ("award", "Tennant Medal")}


def test_seeds_do_not_make_a_model_forget_what_they_leave_out(people, write_lines, tmp_path):
    def life(person):
        return f"{person.name} was born in {person.town}. She spent ten years with Siemens as an engineer."

    records = [
        {"person": each.name, "facts": facts_of(each), "blocks": [{"text": life(each)}]}
        for each in people[:50]
    ]
    train(tmp_path / "run", [write_lines("seeds.jsonl", records)], init=Path("default"))
    before = extracted("default", life(people[-1]))
    assert len(before) > 1
    assert extracted(tmp_path / "run", life(people[-1])) >= before


def test_weights_carry_over_to_the_same_formulas_of_another_file(base, corpus, people, tmp_path):
    train(tmp_path / "run", corpus=[corpus], rounds=1, init=base, formulas=FORMULAS / "decoupled.mln")
    assert "^ Next(" not in (tmp_path / "run/model.mln").read_text()
    assert ("birth_place", people[0].town) in extracted(tmp_path / "run", birth(people[0]))


def test_the_documented_settings_are_the_defaults():
    page = (Path(__file__).parents[2] / "docs/training.md").read_text()
    assert yaml.safe_load(page.split("```yaml")[1].split("```")[0]) == Settings().model_dump()


def test_a_model_snowballs_without_seeds(base, corpus, tmp_path):
    train(tmp_path / "run", corpus=[corpus], rounds=2, init=base)
    assert extracted(tmp_path / "run", "Edith Marlowe hails from Lisbon.") == {("birth_place", "Lisbon")}


def test_seeds_that_match_nothing_leave_an_earlier_model_alone(base, corpus, write_lines):
    strangers = write_lines(
        "strangers.jsonl", [{"person": "Ida Moss", "facts": [{"type": "spouse", "value": "Al Moss"}]}]
    )
    before = files_of(base)
    for init in (None, Path("default")):
        with pytest.raises(InputError, match=r"strangers\.jsonl: the seeds match nothing.*Ida Moss.*corpus"):
            train(base, [strangers], [corpus], init=init)
    assert files_of(base) == before


def test_bad_requests_are_refused_and_leave_nothing_behind(base, seeds, tmp_path):
    (tmp_path / "empty.jsonl").write_text("")
    (tmp_path / "config.yaml").write_text(json.dumps({"loop": {"round": 2}}))
    run = tmp_path / "run"
    for output, options, cause in [
        (run, {}, "nothing to learn from"),
        (run, {"seeds": [seeds], "corpus": [tmp_path / "empty.jsonl"]}, r"empty\.jsonl: holds no text"),
        (run, {"seeds": [seeds], "config": tmp_path / "config.yaml"}, r"loop\.round"),
        (run, {"seeds": [seeds], "more_corpus": [seeds]}, "follows no option"),
        (tmp_path, {"seeds": [seeds]}, "not a model folder"),
        (base, {"seeds": [seeds], "init": base}, "would be overwritten"),
        (base, {"seeds": [seeds], "formulas": base / "model.mln"}, "would be overwritten"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(output, **options)
    assert not run.exists()
