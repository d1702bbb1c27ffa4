"""The paper's Figures 4 and 5."""

from experiments.paper.common import DRAWS, Data, averaged, publish, run, untrained
from experiments.paper.snowballs import PEOPLE, follow, plot_rounds


def main(data: Data) -> None:
    """Follow the joint and the decoupled model through the loop, from 25 people's articles."""
    rows = [
        {"Model": name} | row
        for draw in DRAWS
        for name, formulas in (("joint", "biosnowball"), ("decoupled", "decoupled"))
        for row in follow(
            data, untrained(draw, formulas, loop={"tolerance": 0.05}), data.draw_seeds(PEOPLE, draw)
        )
    ]
    publish("rounds", "rounds", averaged(rows, "Model", "Round"))
    plot_rounds("rounds-facts", rows, "Model", "Good facts", "Fact precision")
    plot_rounds("rounds-bio-blocks", rows, "Model", "Good bio-blocks", "Bio precision")


if __name__ == "__main__":
    run(main)
