"""Whatever happens to a file, the result is a sound robot or this package's own error."""

import random
import re

import numpy as np
import pytest
from description.samples import XACRO, chain, torque

from robodyn_ros import DescriptionError
from robodyn_ros.description import examine, load_model_from_text, urdf_text
from robodyn_ros.model import configuration

URDF = chain(
    '<axis xyz="0 1 1"/><dynamics damping="1" friction="2"/>',
    '<mimic joint="j0" multiplier="2" offset="1"/>',
    *[""] * 3,
    kinds=["revolute", "prismatic", "fixed", "planar", "continuous"],
)
WITH_MACROS = URDF.replace(
    '<robot name="sample">',
    f'<robot name="sample" {XACRO}><xacro:arg name="m" default="1"/>'
    '<xacro:macro name="weigh" params="m"><mass value="${2 * m}"/></xacro:macro>',
).replace('<mass value="1.5"/>', '<xacro:weigh m="$(arg m)"/>')

VALUES = [
    *["", " ", "0", "-1", "1e30", "1e-320", "1e999", "nan", "-inf", "0 0 0", "1e30 1e30 1e30"],
    *["1,5", "${a}", "$(find a)", "&a;", "&#0;", "é", "world", "l0", "l3", "j0", "j1", "j3"],
    *["fixed", "floating", "spherical", "planar"],
]
TAGS = ["link", "joint", "robot", "origin", "mimic", "mass", "inertial", "xacro:if", "a:b:c", ":"]
SCRAPS = ["<", ">", "</", "<!--", "<![CDATA[", "<?xml ", "<!DOCTYPE a [", "\0", '"', "\ud800"]


def mutated(text, rng):
    pattern, choices = rng.choice(
        [
            *[(r'(?<==")[^"]*', lambda _: VALUES)] * 4,
            (r"<[^<>]*/>", lambda found: ["", found * 2]),
            (r"(?m)^.*\n", lambda found: ["", found * 2]),
            (r' \w+="[^"]*"', lambda _: [""]),
            (r"(?<=<)\w+(?=[^<>]*/>)", lambda _: TAGS),
            (r".", lambda found: ["", *(found + scrap for scrap in SCRAPS)]),
        ]
    )
    match = rng.choice(list(re.finditer(pattern, text)))
    return text[: match.start()] + rng.choice(choices(match[0])) + text[match.end() :]


@pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")
@pytest.mark.parametrize(
    ("name", "text", "count"),
    [("a.urdf", URDF, 1000), ("a.xacro", WITH_MACROS, 200)],
    ids=["urdf", "xacro"],
)
def test_mutated_files(tmp_path, name, text, count):
    path = tmp_path / "a" / "b" / name
    path.parent.mkdir(parents=True)
    loaded = 0
    for seed in range(count):
        rng, changed = random.Random(seed), text
        for _ in range(rng.randint(1, 3)):
            changed = mutated(changed, rng)
        path.write_bytes(changed.encode(rng.choice(["utf-8", "utf-16"]), errors="surrogatepass"))
        try:
            model = examine(path, floating_base=seed % 4 == 0).model
        except DescriptionError as error:
            assert name in str(error)
            continue
        loaded += 1
        ones = np.ones(model.nv)
        assert np.isfinite(torque(model, configuration.neutral(model), ones, ones)).all()
        if seed % 4:
            assert load_model_from_text(urdf_text(path)).bodies == model.bodies
    assert 0.1 < loaded / count < 0.9
