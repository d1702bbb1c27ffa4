"""CPU time of profiles on a corpus and on lopsided inputs, and of a site for 50,000 people.

python -m experiments.profiles.speed
"""

from __future__ import annotations

import json
import random
import shutil
import time
from itertools import cycle, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bootstrap.corpus import read_blocks
from bootstrap.joint.model import JointModel, annotate_blocks, as_blocks, summary_of
from bootstrap.joint.storage import load_model
from bootstrap.profiles import build_profiles, build_site, digest
from bootstrap.profiles.records import PEOPLE
from experiments.profiles.common import BATCH_BLOCKS, arguments

SITE_PEOPLE = 50_000
SEARCH = """text => {
  query.value = text;
  query.dispatchEvent(new Event("input"));
  return document.body.offsetHeight;
}"""


def report(label: str, blocks: pl.DataFrame, model: JointModel, folder: Path) -> None:
    seconds, tokens, paths = 0.0, 0, []
    for number, batch in enumerate(blocks.iter_slices(BATCH_BLOCKS)):
        reading = model.read(annotate_blocks(batch))
        summary = summary_of(reading, model.infer(reading), batch["id"])
        tokens += len(reading.text.tokens.word)
        paths.append(folder / f"shard-{number}")
        seconds -= time.process_time()
        digest(batch, reading, summary)["mentions"].write_parquet(paths[-1], compression="lz4")
        seconds += time.process_time()
    seconds -= time.process_time()
    people = build_profiles({"mentions": paths}, folder, model.fact_types)
    seconds += time.process_time()
    print(f"| {label} | {tokens:,} | {people:,} | {seconds:.2f} | {1e6 * seconds / tokens:.2f} |")


def one_name(count: int) -> pl.DataFrame:
    chance = random.Random(0)
    return as_blocks(
        [
            f"John Reed (born {chance.randint(1, 28)} May {chance.randint(1700, 2000)}) is a painter."
            for _ in range(count)
        ]
    )


def report_site(folder: Path) -> None:
    """The fullest tenth of the folder's profiles, repeated under new ids and names."""
    lines = sorted((folder / PEOPLE).read_text("utf-8").split("\n"), key=len, reverse=True)
    with (folder / PEOPLE).open("w", encoding="utf-8") as output:
        for number, line in enumerate(islice(cycle(lines[: len(lines) // 10]), SITE_PEOPLE)):
            person = json.loads(line)
            person |= {"id": f"p{number}", "name": f"N{number} {person['name']}"}
            person["blocks"] = [f"{number}-{block}" for block in person["blocks"]]
            output.write(json.dumps(person) + "\n")
    start = time.process_time()
    index, people = build_site(folder)
    print(f"\nSite for {people:,} people: {time.process_time() - start:.0f} s")
    report_search(index)


def report_search(index: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(index.as_uri())
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu_time() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        page.reload()  # the clock starts only now
        times = [cpu_time()]
        for text in ("a", "jo", "john s", "american 19", "n49999"):
            page.evaluate(SEARCH, text)
            times.append(cpu_time())
    slowest = max(after - before for before, after in pairwise(times))
    print(f"CPU time: {times[0]:.1f} s to load, {1000 * slowest:.0f} ms for the slowest of five searches")


def main() -> None:
    data, model = arguments(__doc__).parse_args().data, load_model()
    corpus = pl.concat(islice(read_blocks([data / "corpus/wikipedia-longtail.jsonl.gz"]), 9))
    print("| Input | Tokens | Profiles | Seconds | Microseconds a token |\n|---|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        report("500 blocks, loading included", corpus.tail(500), model, folder)
        for count in (5_000, 50_000):
            report(f"One name in {count:,} blocks", one_name(count), model, folder)
        for count in (250, 2_500):
            text = " ".join(corpus["text"].head(count))
            report(f"One block of {len(text):,} characters", as_blocks([text]), model, folder)
        report("20,000 blocks of Wikipedia", corpus.head(20_000), model, folder)
        report_site(folder)


if __name__ == "__main__":
    main()
