"""Which objective to learn by."""

from experiments.paper.common import Data, Row, publish, run
from experiments.paper.variants import compare

VARIANTS: dict[str, Row] = {
    "likelihood": {"learning": {"objective": "likelihood"}},
    "pseudo-likelihood": {"learning": {"objective": "pseudo-likelihood"}},
    "pseudo-likelihood, then a refit": {"learning": {"objective": "pseudo-likelihood", "refit": True}},
}


def main(data: Data) -> None:
    """Compare likelihood, pseudo-likelihood, and selecting by the one before fitting by the other."""
    publish("design-choices", "objectives", compare(data, VARIANTS))


if __name__ == "__main__":
    run(main)
