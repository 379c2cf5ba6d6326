"""A file that cannot be read is refused with its name, the line, the element and the cause."""

import pytest
from description.samples import LIMIT, chain, frame, joint, link, load, pendulum, robot

from robodyn_ros import DescriptionError
from robodyn_ros.description import capacity, load_model

LINKS = frame("base"), link("a"), link("b")
HUGE_MIMICS = ['<mimic joint="j1" multiplier="1e20"/>', '<mimic joint="j2" multiplier="1e20"/>', ""]

FAULTS = [
    (pendulum('<origin xyz="0,5 0 0"/>'), 4, "<origin> of joint 'j'", "decimal comma"),
    (pendulum('<origin xyz="0,5 1"/>'), 4, "<origin>", "decimal comma"),
    (pendulum(arm=link("arm", mass="1,5")), 3, "<mass> of link 'arm'", "decimal comma"),
    (pendulum('<origin xyz="0 0"/>'), 4, "<origin>", "needs 3 numbers and has 2"),
    (pendulum('<origin rpy="0 0 0 0"/>'), 4, "<origin>", "needs 3 numbers and has 4"),
    (pendulum('<origin xyz="1,,2,3"/>'), 4, "<origin>", "not a number"),
    (pendulum('<origin xyz=""/>'), 4, "<origin>", "'xyz' is empty"),
    (pendulum('<origin xyz="0 0 ${h}"/>'), 4, "<origin>", "unexpanded"),
    (pendulum('<origin xyz="$(optenv XYZ 0 0 0)"/>'), 4, "<origin>", "unexpanded"),
    (robot(frame("${prefix}base")), 2, "<link", "unexpanded"),
    (pendulum('<origin rpy="0 0 0" quat_xyzw="0 0 0 1"/>'), 4, "<origin>", "keep one"),
    (pendulum('<origin quat_xyzw="0 0 0 0"/>'), 4, "<origin>", "is zero"),
    (pendulum('<axis xyz="0 0 0"/>'), 4, "<axis>", "is zero"),
    (pendulum(arm=link("arm", mass=-1)), 3, "<mass>", "negative"),
    (pendulum(arm=link("arm", mass="NaN")), 3, "<mass>", "not a number"),
    (pendulum(arm=link("arm", mass="1_0")), 3, "<mass>", "not a number"),
    (pendulum(arm=link("arm", mass="inf")), 3, "<mass>", "finite"),
    (pendulum(arm=link("arm", moments=(1, 1, "1e300"))), 3, "<inertia>", "finite"),
    (pendulum().replace('<mass value="1.5"/>', ""), 3, "<inertial>", "no <mass>"),
    (pendulum(limit=LIMIT.replace("100", "nan")), 4, "<limit>", "not a number"),
    (pendulum(kind="revolut"), 4, '<joint name="j">', "Did you mean 'revolute'"),
    (pendulum().replace('<child link="arm"/>', ""), 4, "<joint", "no <child>"),
    (robot("<link/>"), 2, "<link>", "'name' is missing"),
    (robot(), 1, "<robot", "no <link>"),
    (robot(*LINKS, joint("j", "base", "a")), 4, '<link name="b">', "2 root links"),
    (robot(*LINKS, joint("j", "base", "a"), joint("k", "b", "a")), 6, "<joint", "two parents"),
    (robot(*LINKS, link("a")), 5, '<link name="a">', "duplicate name, first used on line 3"),
    (robot(*LINKS, joint("j", "base", "a"), joint("j", "a", "b")), 6, "<joint", "duplicate"),
    (robot(*LINKS, joint("j", "bse", "a")), 5, "<parent>", "unknown link 'bse'"),
    (robot(*LINKS, joint("j", "a", "a")), 5, "<joint", "to itself"),
    (robot(*LINKS, joint("j", "a", "b"), joint("k", "b", "a")), 6, "<joint", "loop"),
    (robot(*LINKS[1:], joint("j", "a", "b"), joint("k", "b", "a")), 4, "<joint", "loop"),
    (pendulum('<mimic joint="k"/>'), 4, "<mimic>", "unknown joint 'k'"),
    (pendulum('<mimic joint="j"/>'), 4, "<mimic>", "cycle: j -> j"),
    (chain('<mimic joint="j1"/>', '<mimic joint="j0"/>'), 4, "<mimic>", "j0 -> j1 -> j0"),
    (chain("", '<mimic joint="j0"/>', kinds=["planar", "revolute"]), 6, "<mimic>", "planar"),
    (chain("", '<mimic joint="j0"/>', kinds=["revolute", "planar"]), 6, "<mimic>", "planar"),
    (chain(*HUGE_MIMICS), 4, "<joint", "chain of mimics exceeds"),
    (pendulum().replace("</joint>", ""), 5, "<joint> of line 4", "mismatched tag"),
    (pendulum()[:-3], 5, "<robot> of line 1", "malformed XML"),
    (pendulum() + "\n" + link("more"), 6, "", "malformed XML"),
    ("<!--\r\n-->\r\n\r\n" + pendulum('<axis xyz="0"/>'), 7, "<axis>", "needs 3"),
    ('<sdf version="1.7"><model/></sdf>', 1, "<sdf>", "SDF"),
    ("<mujocoinclude><body/></mujocoinclude>", 1, "<mujocoinclude>", "MJCF"),
    ('<!DOCTYPE robot [\n<!ENTITY m "1">]>' + pendulum(), 2, "ENTITY m", "not expanded"),
    ('<!DOCTYPE robot SYSTEM "a.dtd">' + pendulum(arm=link("arm", "1&m;")), 3, "<mass>", "1&m;"),
    (robot("<a>" * 100 + "</a>" * 100), 2, "<a>", "nested deeper than the limit of 100"),
]


@pytest.mark.parametrize(("text", "line", "element", "cause"), FAULTS, ids=[f[3] for f in FAULTS])
def test_fault(tmp_path, text, line, element, cause):
    path = tmp_path / "arm.urdf"
    path.write_bytes(text.encode())
    with pytest.raises(DescriptionError) as refusal:
        load_model(path)
    place, _, words = str(refusal.value).partition(": ")
    assert place == f"{path}, line {line}"
    assert element in words
    assert cause in words


def test_the_longest_chain_loads():
    mimics = [f'<mimic joint="j{i + 1}"/>' for i in range(999)]
    model = load(chain(*mimics, ""))
    assert (len(model.bodies), model.joint_names) == (1000, ("j999",))


def test_fixed_joints_do_not_count_as_moving():
    assert len(load(chain(*[""] * 1500, kinds=["fixed"] * 1500)).links) == 1501


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: chain(*[""] * 1001), "1,001 moving joints exceed the limit of 1,000"),
        (lambda: robot(*[frame("a")] * (capacity.MAX_LINKS + 1)), "limit of 20,000 links"),
        (lambda: robot("<a/>" * capacity.MAX_ELEMENTS), "limit of 500,000 elements"),
        (lambda: pendulum() + " " * capacity.MAX_BYTES, "limit of 16 MB"),
    ],
)
def test_limits_of_size(tmp_path, make, cause):
    (tmp_path / "big.urdf").write_text(make())
    with pytest.raises(DescriptionError, match=cause):
        load_model(tmp_path / "big.urdf")
