import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page):
    done = subprocess.run([sys.executable, "-c", "".join(examples(page))], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_page_of_parameters_is_current():
    made = subprocess.run([sys.executable, ROOT / "docs/parameters.py"], capture_output=True)
    assert made.stdout == (ROOT / "docs/parameters.md").read_bytes()
