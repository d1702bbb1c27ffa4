"""Two ways to write the joint formulas."""

from experiments.paper.common import Data, publish, run
from experiments.paper.variants import compare

VARIANTS = {
    "conjunctions": {},
    "implications": {"formulas": "paper"},
}


def main(data: Data) -> None:
    """Compare the paper's implications with our conjunctions."""
    publish("design-choices", "implications", compare(data, VARIANTS))


if __name__ == "__main__":
    run(main)
