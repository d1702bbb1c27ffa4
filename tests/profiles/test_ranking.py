import random

import polars as pl
import pytest

from bootstrap.profiles.ranking import choose_blocks


def by_definition(bio, facts, probability, count):
    def score(block):
        overlaps = [sum(probability[fact] for fact in facts[block] & facts[other]) for other in chosen]
        return bio[block] * (1 + sum(probability[fact] for fact in facts[block])) - max(overlaps, default=0)

    chosen = []
    while len(chosen) < min(count, len(bio)):
        chosen.append(max((block for block in bio if block not in chosen), key=score))
    return chosen


def frame(rows):
    schema = {"person": pl.Int64, "order": pl.Int64, "bio": pl.Float64, "text": pl.String}
    return pl.DataFrame(rows, schema | {"context": pl.List(pl.UInt32)}, orient="row")


def statements(rows):
    return pl.DataFrame(rows, {"order": pl.Int64, "fact": pl.UInt32, "probability": pl.Float64}, orient="row")


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_equation_1(seed):
    chance = random.Random(seed)
    probability = [chance.uniform(0.5, 1) for _ in range(8)]
    blocks, stated, expected = [], [], []
    for person in range(3):
        bio = {100 * person + n: chance.uniform(0.5, 1) for n in range(chance.randint(1, 9))}
        facts = {block: set(chance.sample(range(8), chance.randint(0, 5))) for block in bio}
        blocks += [(person, block, bio[block], str(block), [block << 8]) for block in bio]
        stated += [(block, fact, probability[fact]) for block in bio for fact in facts[block]]
        expected += by_definition(bio, facts, probability, 4)
    assert choose_blocks(frame(blocks), statements(stated), 4)["order"].to_list() == expected


def test_a_near_copy_is_left_out_even_with_room_to_spare():
    words = [word << 8 for word in range(30)]
    blocks = [(0, 0, 0.9, "a", words[:10]), (0, 1, 0.8, "b", words[1:11]), (0, 2, 0.6, "c", words[8:])]
    assert choose_blocks(frame(blocks), statements([]))["order"].to_list() == [0, 2]
