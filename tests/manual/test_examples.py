"""The ``sh`` and ``python`` blocks of the manual run as shown, each page in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    "README.md",
    "docs/joint-model.md",
    "docs/tutorial-seeds.md",
    "docs/tutorial-formulas.md",
    "docs/mln-python.md",
    "docs/tutorial-experiments.md",
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    assert blocks
    script = "".join(
        code if kind == "sh" else f"python - <<'PYTHON'\n{code}PYTHON\n" for kind, code in blocks
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("datasets/**/*.md")]
        for target in re.findall(r"\]\((?!\w+:)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text("utf-8")))
        if not (page.parent / target).exists()
    ]
    assert not broken
