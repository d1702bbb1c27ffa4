"""The figures of Garera and Yarowsky (EACL 2009), under our names for their models."""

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
FILTERED = "back-off+age+correlation"
# Table 3: F and accuracy, averaged over the attributes.
MEANS = {
    "patterns": (0.37, 0.43),
    "untethered": (0.54, 0.64),
    "rank": (0.53, 0.75),
    "back-off": (0.59, 0.78),
    FILTERED: (0.62, 0.80),
}
# Table 4: precision, pseudo-recall, F, and accuracy where the truth is stated.
SCORES = {
    "birth_date": {
        "patterns": (0.86, 0.38, 0.53, 0.88),
        "untethered": (0.52, 0.52, 0.52, 0.67),
        "rank": (0.42, 0.40, 0.41, 0.93),
        "back-off": (0.58, 0.58, 0.58, 0.95),
        FILTERED: (0.63, 0.60, 0.61, 1.00),
    },
    "death_date": {
        "patterns": (0.80, 0.19, 0.30, 0.36),
        "untethered": (0.50, 0.49, 0.49, 0.59),
        "rank": (0.46, 0.44, 0.45, 0.86),
        "back-off": (0.49, 0.49, 0.49, 0.86),
        FILTERED: (0.51, 0.49, 0.50, 0.86),
    },
    "birth_place": {
        "patterns": (0.42, 0.38, 0.40, 0.42),
        "untethered": (0.41, 0.41, 0.41, 0.45),
        "rank": (0.47, 0.41, 0.44, 0.48),
        "back-off": (0.44, 0.44, 0.44, 0.48),
        FILTERED: (0.53, 0.50, 0.51, 0.55),
    },
    "occupation": {
        "patterns": (0.54, 0.18, 0.27, 0.26),
        "untethered": (0.38, 0.34, 0.36, 0.48),
        "rank": (0.48, 0.35, 0.40, 0.50),
        "transitive": (0.49, 0.46, 0.47, 0.50),
        "latent": (0.48, 0.48, 0.48, 0.59),
        "cross-language": (0.48, 0.48, 0.48, 0.54),
        "back-off": (0.48, 0.48, 0.48, 0.59),
    },
    "nationality": {
        "patterns": (0.40, 0.25, 0.31, 0.27),
        "untethered": (0.75, 0.75, 0.75, 0.81),
        "rank": (0.73, 0.72, 0.71, 0.78),
        "transitive": (0.51, 0.48, 0.49, 0.49),
        "latent": (0.56, 0.56, 0.56, 0.56),
        "cross-language": (0.55, 0.48, 0.51, 0.48),
        "back-off": (0.75, 0.75, 0.75, 0.81),
        FILTERED: (0.77, 0.77, 0.77, 0.84),
    },
    "gender": {
        "patterns": (0.76, 0.76, 0.76, 0.76),
        "untethered": (0.99, 0.99, 0.99, 0.99),
        "rank": (1.00, 1.00, 1.00, 1.00),
        "transitive": (0.79, 0.75, 0.77, 0.75),
        "latent": (0.82, 0.82, 0.82, 0.82),
        "cross-language": (0.83, 0.72, 0.77, 0.72),
        "back-off": (1.00, 1.00, 1.00, 1.00),
    },
    "religion": {
        "patterns": (0.02, 0.02, 0.04, 0.06),
        "untethered": (0.55, 0.18, 0.27, 0.45),
        "rank": (0.49, 0.24, 0.32, 0.73),
        "transitive": (0.38, 0.33, 0.35, 0.48),
        "latent": (0.36, 0.36, 0.36, 0.45),
        "cross-language": (0.30, 0.26, 0.28, 0.22),
        "back-off": (0.41, 0.41, 0.41, 0.76),
        FILTERED: (0.44, 0.44, 0.44, 0.79),
    },
}
