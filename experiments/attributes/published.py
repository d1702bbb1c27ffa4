"""The figures of Garera and Yarowsky (EACL 2009), under our names for their models."""

from pathlib import Path

import polars as pl

# Table 1: the best rank and its probability.
RANKS = {
    "birth_date": (1, 0.98),
    "death_date": (2, 0.58),
    "birth_place": (1, 0.61),
    "occupation": (1, 0.70),
    "nationality": (1, 0.83),
    "gender": (1, 1.00),
    "religion": (1, 0.80),
}
# Table 2: the first words of some weight vectors.
WORDS = {
    ("en", "physicist"): "magnetic, electromagnetic, optical",
    ("en", "singer"): "song, hits, hit",
    ("en", "painter"): "mural, diego, paint",
    ("de", "physicist"): "faraday, chemie, vorlesungsserie",
    ("de", "politician"): "konservativen, wahlkreis, romano",
}
# Table 3: F and accuracy, averaged over the attributes.
MEANS = {
    "patterns": (0.37, 0.43),
    "untethered": (0.54, 0.64),
    "rank": (0.53, 0.75),
    "back-off": (0.59, 0.78),
    "back-off+age+correlation": (0.62, 0.80),
}
# Table 4: precision, pseudo-recall, F, and accuracy where the truth is stated.
SCORES = {row[:2]: row[2:] for row in pl.read_csv(Path(__file__).with_name("published-table4.csv")).rows()}
