"""The loop gives one model, whether it is spread over a cluster or killed and continued."""

import subprocess
import sys
from importlib.resources import files

import pytest

from bootstrap.commands.train import train
from bootstrap.corpus.seeds import write_seeds
from bootstrap.corpus.wikipedia import seeds_from_articles
from bootstrap.fact_types import read_fact_types


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "quick.yaml"
    path.write_text("learning: {iterations: 10}\nloop: {rounds: 2, confidence: 0.6}\n")
    return path


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    path = tmp_path_factory.mktemp("seeds") / "seeds.jsonl"
    write_seeds(path, seeds_from_articles([files("bootstrap") / "assets/demo/articles"], read_fact_types()))
    return path


@pytest.fixture(scope="module")
def unbroken(seeds, corpus, config, files_in, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train(folder, [seeds], [corpus], config=config, workers=1)
    assert (folder / "rounds" / "2").is_dir()
    return files_in(folder)


def test_a_killed_loop_continues(seeds, corpus, config, unbroken, files_in, tmp_path, capsys):
    options = ["--seeds", seeds, "--corpus", corpus, "--config", config, "--workers", "1", "-o", tmp_path]
    command = [sys.executable, "-m", "bootstrap", "train", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Round 1"))
        process.kill()
    assert not (tmp_path / "model.mln").exists()
    train(tmp_path, [seeds], [corpus], config=config, workers=1)
    assert "Continuing after round" in capsys.readouterr().err
    assert files_in(tmp_path) == unbroken


def test_a_cluster_gives_the_model_of_one_process(
    seeds, corpus, config, unbroken, files_in, cluster, tmp_path
):
    train(tmp_path, [seeds], [corpus], config=config, scheduler=cluster[0])
    assert files_in(tmp_path) == unbroken
