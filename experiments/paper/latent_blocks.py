"""What to do with blocks that may or may not be biographies."""

from experiments.paper.common import Data, publish, run
from experiments.paper.variants import compare

VARIANTS = {
    "latent": {},
    "dropped": {"supervision": {"unknown_bio": "dropped"}},
}


def main(data: Data) -> None:
    """Compare summing out an unknown BioBlock with dropping its block."""
    publish("design-choices", "latent_blocks", compare(data, VARIANTS))


if __name__ == "__main__":
    run(main)
