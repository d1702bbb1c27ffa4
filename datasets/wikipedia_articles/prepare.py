"""Wikipedia articles with infoboxes: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("taniki/comp.soc-of-philosophy", "15ae0616600ce49a0d6580e35cf20a2be762c0f3", ("datasets/pages",)),
    Source(
        "sronen/pnlp-final-project",
        "6a07356b33aaeb745bffe43c71a9fe08907bbcff",
        ("z_v1/datasets/raw_featured_bios", "z_v2/featured_articles/fr/plain"),
    ),
    Source(
        "thomasnilsson/02805-social-graphs-2018",
        "45199300e3b8ab85f5c051f3f9f473a229eb5253",
        ("week4/WikiPages2015",),
    ),
    Source(
        "jereml99/socialgraphs2023",
        "3a7d25fbcdb1fbf8ea0f9973817e11412a761f44",
        ("lectures/data/east_coast", "lectures/data/west_coast"),
    ),
    Source("dennlinger/klexikon", "c909f38794b244c2d55d5b0037755390c56c9610", ("data/raw/wiki",)),
]
