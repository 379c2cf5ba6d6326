import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# test/franka and test/ros run the other two, and the README's client.
WITHOUT_ROBOT = [page for page in PAGES if page.name not in ("franka.md", "python.md")]


def examples(page):
    found = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [example for example in found if "rd.Client(" not in example]


@pytest.mark.parametrize("page", [*filter(examples, WITHOUT_ROBOT)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if "import mujoco" in "".join(examples(page)):
        pytest.importorskip("mujoco")
    if "retime(" in "".join(examples(page)):
        pytest.importorskip("toppra")
    (tmp_path / "fitted.yaml").write_text("/**: {ros__parameters: {urdf: ur5e, armature: 0.1}}")
    done = subprocess.run(
        [sys.executable, "-c", "".join(examples(page))], capture_output=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr.decode()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_links_name_headings_that_exist():
    for page in PAGES:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
        for target, anchor in links:
            text = (page.parent / (target or page.name)).read_text(encoding="utf-8")
            headings = re.findall(r"^#+ (.+)", text.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_the_reference_is_current():
    made = subprocess.run([sys.executable, ROOT / "docs/reference.py"], capture_output=True)
    assert made.stdout == (ROOT / "docs/reference.md").read_bytes()
