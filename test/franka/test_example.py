"""The example of docs/franka.md, as it stands there."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from extras import needs

ROOT = Path(__file__).parents[2]


@needs("pylibfranka", "franky_sim")
def test_the_example_moves_the_arm_and_hands_it_back(address, start_robot):
    page = (ROOT / "docs/franka.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    robot = start_robot()
    done = subprocess.run(
        [sys.executable, "-c", code, address], capture_output=True, cwd=ROOT, timeout=300
    )
    assert done.returncode == 0, done.stderr.decode()
    (motion,) = robot.motions()
    assert motion["end"] == "finished"
    assert motion["q"][-1] - motion["q"][0] == pytest.approx([0.1] * 7, abs=0.01)
    assert np.abs(np.diff(motion["torques"], axis=0, prepend=0.0)).max() < 1.0
