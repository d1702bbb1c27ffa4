"""The model that needs no labelled span."""

from bootstrap.evaluation import scores
from experiments.paper.common import DRAWS, PROSE_SETS, Data, averaged, fit, publish, run, untrained


def main(data: Data) -> None:
    """Train once on the infobox seeds alone, and score the model on the four dev sets."""
    rows = []
    for draw in DRAWS:
        model = fit(untrained(draw), data.seeds)
        for name in (*PROSE_SETS, "redocred-dev", "bioblocks-dev"):
            precision, recall, f1 = scores(data.judge(model, name))
            rows.append({"Set": name, "Precision": precision, "Recall": recall, "F1": f1})
    publish("infobox-model", "infobox_model", averaged(rows, "Set"))


if __name__ == "__main__":
    run(main)
