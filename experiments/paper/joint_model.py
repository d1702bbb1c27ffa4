"""The paper's Table 4."""

from experiments.paper.common import Data, Row, publish, run
from experiments.paper.variants import compare

VARIANTS: dict[str, Row] = {
    "decoupled (bn)": {"formulas": "decoupled", "learning": {"l1": 0}},
    "joint (jn)": {"learning": {"l1": 0}},
    "joint with L1 (jp)": {},
    "decoupled with L1": {"formulas": "decoupled"},
}


def main(data: Data) -> None:
    """Compare the decoupled model, the joint model, and the joint model with L1 pattern selection."""
    publish("joint-model", "joint_model", compare(data, VARIANTS))


if __name__ == "__main__":
    run(main)
