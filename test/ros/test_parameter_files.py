from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml

from robodyn_ros import ArgumentError, RobodynWarning
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.files import MAX_BYTES, matches, values_for
from robodyn_ros.ros.transport.arguments import Arguments

NODE = "/robodyn_controller"
CLEAN = """\
# Für den Greifer
robodyn_controller:
  ros__parameters:
    tool_frame: tool0
    delay: 0.001
    payload:
      mass: 1.0
      com: [0.0, 0.0, 0.05]
"""


@pytest.fixture
def read(tmp_path):
    def read(content, node=NODE):
        path = tmp_path / "arm.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return values_for(node, path)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "  \n", "\t\n", "\n\n")),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("1.0", "1").replace("0.0,", "0,").replace("0.001", "1e-3"),
        CLEAN.replace("payload:\n      mass", "payload.mass").replace("  com", "payload.com"),
        CLEAN.replace("      com", "    payload:\n      com"),
        CLEAN.replace("robodyn_controller", "/**"),
        "---\n" + CLEAN + "    gains:\n    joints: []\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(read, saved):
    settings = parse(ControllerSettings, read(saved))
    assert settings == parse(ControllerSettings, read(CLEAN))
    assert (settings.delay, settings.payload.com) == (0.001, (0, 0, 0.05))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("ros__", "ros_"), "line 4: a value must stand under"),
        (CLEAN + "    delay: 0.002\n", "line 9: delay is set twice"),
        (CLEAN.replace("0.05]", "0.05"), "arm.yaml, line 9"),
        (CLEAN.replace("[0.0,", "[[0.0],"), "line 8: a list may hold only"),
        (CLEAN.replace("controller", "controler"), r"write /\*\*/robodyn_controller"),
        (CLEAN.replace("tool0", "!!python/name:os.system"), "line 4"),
        (CLEAN.replace("[0.0,", "!!python/object/apply:builtins.max [0.0,"), "line 8"),
        (CLEAN.replace("[0.0,", "!!python/tuple [!!python/name:os.getpid '',"), "line 8"),
        ("# nothing", "is empty"),
        ("a: &a {b: *a}", "nested deeper"),
        ("\0", "is not a parameter file"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ArgumentError, match=cause):
        read(text)


def test_a_section_that_misses_the_namespace_is_not_passed_over_in_silence(read):
    with pytest.raises(ArgumentError, match="does not apply to /left/robodyn_controller"):
        read(CLEAN, "/left" + NODE)
    with pytest.warns(RobodynWarning, match="does not apply"):
        assert read(CLEAN + "/**: {ros__parameters: {rate: 500}}", "/left" + NODE) == {"rate": 500}


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [("/**", "123"), ("/*", "1"), ("/n", "1"), ("/*/n", "2"), ("/**/n", "123"), ("/a/**", "23")],
)
def test_wildcards(pattern, matched):
    nodes = {"1": "/n", "2": "/a/n", "3": "/a/b/n"}
    assert "".join(key for key, node in nodes.items() if matches(pattern, node)) == matched


def test_a_later_argument_wins_and_the_rest_is_left_to_ros(tmp_path):
    (path := tmp_path / "arm.yaml").write_text(CLEAN)
    urdf = '<robot name="a: b"> # c </robot>'
    words = f"--ros-args -p delay:=1 --params-file {path} -r a:=b -p tool_frame:=hand".split()
    arguments = Arguments.of([*words, "-p", f"robot_description:={urdf}", "-p", "other:rate:=5"])
    assert arguments.for_ros == ["--ros-args", "-r", "a:=b"]
    wanted = {"tool_frame": "hand", "robot_description": urdf}
    assert arguments.values(NODE) == values_for(NODE, Path(path)) | wanted


@pytest.mark.parametrize(
    ("later", "refused"),
    [
        ({"joints": ["a", "b"]}, True),
        ({"joints": ["a", "b"], "gains.max_damping": [1, 50]}, False),
        ({"joints": ["b", "a"]}, False),
        ({"joints": ["left_b", "left_a"]}, False),
    ],
)
def test_a_later_file_cannot_hand_a_list_to_other_joints(tmp_path, later, refused):
    earlier = {"joints": ["b", "a"], "gains.max_damping": [50, 1], "armature": [0.1, 0.1]}
    earlier["payload.com"], words = [0, 0, 0.1], ["--ros-args"]
    for name, values in ("tuned.yaml", earlier), ("fitted.yaml", later):
        (tmp_path / name).write_text(yaml.dump({"/**": {"ros__parameters": values}}))
        words += ["--params-file", str(tmp_path / name)]
    cause = r"gains.max_damping from \S*tuned.yaml is for the joints b, a, and \S*fitted.yaml puts"
    with pytest.raises(ArgumentError, match=cause) if refused else nullcontext():
        assert Arguments.of(words).values(NODE, ControllerSettings) == earlier | later


@pytest.mark.parametrize("words", ["urdf:=panda", "--ros-args -p", "--ros-args -p urdf=panda"])
def test_a_bad_command_line_is_refused(words):
    with pytest.raises(ArgumentError):
        Arguments.of(words.split()).values(NODE)


@pytest.mark.parametrize("flag", ["--params-file", "-p"])
def test_values_as_launch_ros_writes_them(tmp_path, flag):
    """It holds each list as a tuple, and writes with yaml.dump: a dict to a file, or one to -p."""
    same = (0.0, 1e-5, 0.05)  # used twice, which gives an anchor and an alias
    given = {"joints": ("a", "yes"), "xacro_args": ("n:=1",), "payload.com": same, "gravity": same}
    given |= {"armature": (), "delay": 1e-5, "tool_frame": "no", "robot_adds_gravity": False}
    words = [x for name, value in given.items() for x in ("-p", f"{name}:={yaml.dump(value)}")]
    if flag == "--params-file":
        text = yaml.dump({"/**": {"ros__parameters": given}}, default_flow_style=False)
        (tmp_path / "launch_params").write_text(text)
        words = [flag, str(tmp_path / "launch_params")]
    values = Arguments.of(["--ros-args", *words]).values(NODE)
    assert values == {name: [*x] if isinstance(x, tuple) else x for name, x in given.items()}


def test_launch_ros_may_write_a_file_without_values(read):
    assert read(yaml.dump({"/**": {"ros__parameters": {}}})) == {}
