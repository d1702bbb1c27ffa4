"""The loop from seeds that have no text of their own."""

import random

from experiments.paper.common import DRAWS, Data, averaged, publish, run, untrained
from experiments.paper.snowballs import PEOPLE, corpus_sample, follow

FEWEST_FACTS = 5


def main(data: Data) -> None:
    """Follow the loop from 25 rows of a table of facts, of people whom the corpus names in full."""
    people = {seed.person: seed for seed in data.known_people if len(seed.facts) >= FEWEST_FACTS}
    mentions = corpus_sample(data)["text"].str.extract_many([name for name in people if " " in name])
    named = [people[name] for name in mentions.explode().drop_nulls().unique().sort()]
    rows = [
        row
        for draw in DRAWS
        for row in follow(data, untrained(draw), random.Random(draw).sample(named, PEOPLE))
    ]
    publish("rounds", "table_seeds", averaged(rows, "Round"))


if __name__ == "__main__":
    run(main)
