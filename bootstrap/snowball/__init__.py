"""The snowball: locate what is known, train, summarise, promote, and stop before it drifts."""

from bootstrap.snowball.loop import run_snowball
from bootstrap.snowball.rounds import Round, Run
from bootstrap.snowball.seeding import seed_examples

__all__ = ["Round", "Run", "run_snowball", "seed_examples"]
