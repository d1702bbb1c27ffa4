from dataclasses import dataclass
from pathlib import Path

import pytest

from mln import Model
from mln.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def probabilities(self):
        assert self.status == 0, self.err
        return {
            atom: float(number) for atom, number in (line.rsplit(" ", 1) for line in self.out.splitlines())
        }


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes ``model_mln="..."`` as model.mln, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write(**texts):
        for name, text in texts.items():
            Path(".".join(name.rsplit("_", 1))).write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )

    return write


@pytest.fixture
def run(files, capsys):
    """Runs the `mln` command in this process."""

    def command(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Run(1, out, err + code) if isinstance(code, str) else Run(code or 0, out, err)

    return command


@pytest.fixture
def infer(files):
    """Probabilities from the texts of a model and its evidence."""

    def probabilities(model, evidence, query, split_clauses=False, **options):
        files(m_mln=model, e_db=evidence)
        return (
            Model.load("m.mln", split_clauses=split_clauses).infer("e.db", query, **options).probabilities()
        )

    return probabilities


@pytest.fixture
def learn(files):
    """A fit from the texts of a model and one training world."""

    def fit(model, data, query, **options):
        files(m_mln=model, t_db=data)
        return Model.load("m.mln").fit(["t.db"], query, **options)

    return fit
