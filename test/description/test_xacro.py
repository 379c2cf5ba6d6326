import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import xacro
import yaml
from description.samples import (
    XACRO,
    frame,
    joint,
    link,
    load,
    load_with_doubts,
    pendulum,
    robot,
    torque,
)
from xacro import substitution_args

from robodyn_ros import DescriptionError, RobodynWarning
from robodyn_ros.description import capacity, expansion, load_model, urdf_text

MASS = '<xacro:arg name="mass" default="2"/>'
ARM = frame("base"), link("arm", mass="$(arg mass)"), joint("j", "base", "arm")
USES_PARTS = '<xacro:include filename="$(find parts)/urdf/mass.xacro"/>', *ARM


def write(path, *parts, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(robot(*parts).replace("<robot", f"<robot {XACRO}"), encoding=encoding)
    return path


def package(folder, name, mass=2):
    write(folder / "urdf" / "mass.xacro", f'<xacro:arg name="mass" default="{mass}"/>')
    (folder / "package.xml").write_text(f"<package><name>{name}</name></package>")
    return folder


def mass_of(path, **args):
    return load(path, xacro_args=args).bodies[0].inertia.mass


@pytest.fixture
def src(tmp_path):
    """Deep enough that the search for packages stays inside this test's folder."""
    return tmp_path / "home" / "workspace" / "src"


@pytest.mark.parametrize("name", ["arm.urdf.xacro", "arm.urdf"])
def test_arguments(src, name):
    path = write(src / name, MASS, *ARM)
    assert (mass_of(path), mass_of(path, mass=3.5), mass_of(path, mass="4")) == (2, 3.5, 4)
    assert load(urdf_text(path, xacro_args={"mass": 1.5})) == load(pendulum())
    assert "robodyn" not in urdf_text(path)


def test_a_boolean_argument_is_spelt_as_in_xml(src):
    path = write(src / "arm.xacro", frame("is_$(arg heavy)"))
    assert load(path, xacro_args={"heavy": True}).links[0].name == "is_true"


def test_a_misspelt_argument_is_a_doubt(src):
    _, (doubt,) = load_with_doubts(write(src / "arm.xacro", MASS, *ARM), xacro_args={"mas": 9})
    assert "never used: argument 'mas'" in doubt


def test_xacro_still_calls_the_hook_that_finds_packages(monkeypatch):
    monkeypatch.setattr(substitution_args, "_eval_find", lambda name: f"/at/{name}")
    assert substitution_args.resolve_args("$(find a)/b") == "/at/a/b"


@pytest.mark.parametrize("with_ros", [True, False])
@pytest.mark.parametrize("folder", ["repository/arm", "repository/other", "vendor/more/parts"])
def test_find_looks_at_manifests_nearby(src, monkeypatch, folder, with_ros):
    if not with_ros:
        monkeypatch.setitem(sys.modules, "ament_index_python.packages", None)
    package(src / "repository" / "arm", "arm")
    package(src / folder, "parts", mass=7)
    assert mass_of(write(src / "repository/arm/urdf/arm.xacro", *USES_PARTS)) == 7


def test_find_prefers_the_ament_index(src, tmp_path, monkeypatch):
    pytest.importorskip("ament_index_python")
    share = tmp_path / "install" / "share"
    package(share / "parts", "parts", mass=9)
    (share / "ament_index/resource_index/packages").mkdir(parents=True)
    (share / "ament_index/resource_index/packages/parts").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(share.parent))
    assert mass_of(write(package(src / "parts", "parts") / "arm.xacro", *USES_PARTS)) == 9


def test_find_does_not_choose_between_two_copies(src):
    package(src / "old", "parts")
    package(src / "new", "parts")
    with pytest.raises(DescriptionError, match=r"'parts' is both .*new and .*old"):
        load_model(write(package(src / "arm", "arm") / "arm.xacro", *USES_PARTS))


def test_a_missing_package_matters_only_when_it_is_read(src):
    mesh = '<gazebo><mesh filename="file://$(find skins)/a.stl"/></gazebo>'
    with pytest.warns(RobodynWarning, match="package 'skins'"):
        assert '"package://skins/a.stl"' in urdf_text(write(src / "arm.xacro", MASS, *ARM, mesh))
    with pytest.raises(DescriptionError, match=r"line 2: .*'parts', needed for urdf/mass.xacro"):
        load_model(write(src / "arm.xacro", *USES_PARTS))


def test_includes_go_on_from_the_same_folder_after_an_optional_one(src):
    write(src / "mass.xacro", MASS, "<!-- é -->", encoding="utf-16")
    absent = '<xacro:include filename="elsewhere/absent.xacro" optional="true"/>'
    path = write(src / "arm.xacro", absent, '<xacro:include filename="mass.xacro"/>', *ARM)
    assert mass_of(path) == 2


def test_a_call_left_in_a_plain_urdf_is_a_doubt(src):
    path = write(src / "arm.urdf", link("a"), "<xacro:sensors/>")
    with pytest.warns(RobodynWarning, match="<xacro:sensors> on line 3"):
        assert load(urdf_text(path)) == load(robot(link("a")))


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (link("a", mass="${-2}"), "<mass> of link 'a': the mass is negative"),
        (link("a", mass="${1 / 0}"), "<mass> of link 'a': xacro: division by zero"),
        (link("a", mass="$(arg m)"), "the argument 'm' needs a value"),
        ("<xacro:absent/>", "unknown macro name: xacro:absent"),
        ('<xacro:include filename="absent.xacro"/>', "absent.xacro: cannot be read"),
    ],
)
def test_errors_name_the_included_file_and_its_line(src, part, cause):
    write(src / "part.xacro", "", part)
    with pytest.raises(DescriptionError, match=rf"part\.xacro, line 3: .*{cause}"):
        load_model(write(src / "arm.xacro", '<xacro:include filename="part.xacro"/>'))


def doubling(name, count, first):
    doubled = (
        f'<xacro:property name="{name}{i + 1}" value="${{{name}{i} * 2}}"/>' for i in range(count)
    )
    return f'<xacro:property name="{name}0" value="{first}"/>', *doubled


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (['<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>'], "without end"),
        (['<xacro:include filename="arm.xacro"/>'], "without end"),
        ([*doubling("p", 40, "x"), frame("${p40}")], "limit of 16 MB"),
        ([frame("${'x' * 17 * 2**20}")], "limit of 16 MB"),
        (['<xacro:include filename="large.txt"/>'], "limit of 16 MB"),
        ([frame("${xacro.load_yaml('large.txt')}")], "limit of 16 MB"),
        (['<xacro:include filename="entity.txt"/>'], "entities are not expanded"),
    ],
)
def test_limits_hold_for_input_and_output(src, parts, cause):
    path = write(src / "arm.xacro", *parts)
    with (src / "large.txt").open("wb") as large:
        large.truncate(capacity.MAX_BYTES + 1)
    (src / "entity.txt").write_text('<!DOCTYPE robot [<!ENTITY a "b">]><robot/>')
    with pytest.raises(DescriptionError, match=cause):
        load_model(path)


def test_macros_that_multiply_are_stopped(src, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_XACRO_EVALUATIONS", 2000)
    macros = [
        f'<xacro:macro name="m{i + 1}"><xacro:m{i}/><xacro:m{i}/></xacro:macro>' for i in range(40)
    ]
    with pytest.raises(DescriptionError, match="limit of 2,000 evaluations"):
        load_model(write(src / "arm.xacro", '<xacro:macro name="m0"/>', *macros, "<xacro:m40/>"))


def test_nothing_is_left_behind_or_printed(src, capsys):
    def state():
        owners = [dict(vars(owner)) for owner in (xacro, substitution_args)]
        shared = (
            xacro.all_includes,
            xacro.substitution_args_context,
            yaml.SafeLoader.yaml_constructors,
        )
        return owners, repr(shared)

    path = write(src / "arm.xacro", frame("${xacro.load_yaml('a.yaml')['a']}$(arg b)"))
    (src / "a.yaml").write_text("a: !degrees 0")
    before = state()
    assert load(path, xacro_args={"b": "x"}).links[0].name == "0.0x"
    with pytest.raises(DescriptionError):
        load_model(path)
    assert state() == before
    assert capsys.readouterr() == ("", "")


def test_threads_keep_their_own_arguments(src):
    path = write(src / "arm.xacro", *["<gazebo>${1 + 1}</gazebo>"] * 300, *ARM)
    with ThreadPoolExecutor(4) as pool:
        models = pool.map(lambda m: load_model(path, xacro_args={"mass": m}), range(1, 17))
    assert [model.bodies[0].inertia.mass for model in models] == list(range(1, 17))


def test_without_xacro_the_error_says_how_to_get_it(src, monkeypatch):
    monkeypatch.setitem(sys.modules, "xacro", None)
    with pytest.raises(DescriptionError, match="pip install xacro"):
        load_model(write(src / "arm.xacro", MASS, *ARM))


@pytest.mark.parametrize("top", ["ur.urdf.xacro", "ur_mocked.urdf.xacro"])
def test_universal_robots_package(shared_robots, monkeypatch, top):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    args = {"name": "ur5e", "ur_type": "ur5e", "tf_prefix": "left_", "safety_limits": True}
    model = load(shared_robots / "xacro/ur_description/urdf" / top, xacro_args=args)
    assert model.joint_names[2] == "left_elbow_joint"
    assert torque(model, [0] * 6) == pytest.approx([0, -59.7564, -18.4392, 0, 0, 0], abs=5e-5)


def macro(body, params=""):
    return f'<xacro:macro name="m" params="{params}">\n{body}\n</xacro:macro>'


@pytest.mark.parametrize(
    ("part", "use", "place"),
    [
        ('<xacro:property name="p" value="${1 / 0}"/>', frame("${p}"), "part.xacro, line 2: "),
        (macro('<xacro:if value="${x}"/>'), "<xacro:m/>", "part.xacro, line 3: "),
        (macro('<xacro:insert_block name="b"/>'), "<xacro:m/>", "part.xacro, line 3: "),
        (macro("<gazebo>${x}</gazebo>"), "<xacro:m/>", "part.xacro, line 3: "),
        (macro(frame("${x}")), "<xacro:m/>", "part.xacro, line 3: .*from .*arm.xacro, line 3"),
        (macro("", "a b") + '\n<xacro:m a="1"/>', "", "part.xacro, line 5: .*Undefined param"),
        ('\n<xacro:call macro="absent"/>', "", "part.xacro, line 3: .*unknown macro"),
        ("<xacro:absent/>\n<xacro:absent/>", "", "part.xacro, line 2: .*unknown macro"),
        ('<xacro:element xacro:name="link"/>', "", "part.xacro, line 2: .*'name' is missing"),
        ("\n<link>", "", "part.xacro, line 4: malformed XML"),
        (frame("${xacro.load_yaml('bad.yaml')}"), "", 'part.xacro, line 2: .*bad.yaml", line 2'),
        (
            frame("a") + frame("b") + joint("j", "a", "b"),
            joint("k", "a", "b"),
            "arm.xacro, line 3: .*on line 2 of .*part.xacro",
        ),
    ],
)
def test_an_error_keeps_its_place_through_macros_and_properties(src, part, use, place):
    write(src / "part.xacro", part)
    (src / "bad.yaml").write_text("a: 1\nb: c: d")
    twin = f'<xacro:if value="0">{part}</xacro:if>' * ("<link>" not in part)  # looks the same
    path = write(src / "arm.xacro", '<xacro:include filename="part.xacro"/>', use, twin)
    with pytest.raises(DescriptionError, match=place):
        load_model(path)


def test_a_warning_names_the_included_file(src):
    write(src / "part.xacro", "", joint("j", "base", "arm", inside='<axes xyz="0 0 1"/>'))
    path = write(src / "arm.xacro", MASS, *ARM[:2], '<xacro:include filename="part.xacro"/>')
    with pytest.warns(RobodynWarning, match=r"<axes> on line 3 of .*part\.xacro"):
        load_model(path)
