"""Paths, names and text, however they were saved."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from description.samples import XACRO, link, load, pendulum

from robodyn_ros import ArgumentError, DescriptionError
from robodyn_ros.description import capacity, load_model, load_model_from_text, urdf_text

CLEAN = pendulum('<origin xyz="0.5 -1 2"/>').replace('"arm"', '"bras_é€"')


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{CLEAN}'


RESAVED = {
    "blank lines first": "\n \n" + declared("UTF-8"),
    "comment first": "<!-- a -- b -->\n" + declared("UTF-8"),
    "stray words": f"xacro: in-order processing is the default\n{CLEAN}\n[done]",
    "byte order mark": "\ufeff" + declared("UTF-8"),
    "encoding in a string": declared("UTF-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "one line": CLEAN.replace("\n", ""),
    "trailing nul": CLEAN + "\n\0",
    "doctype": "<!DOCTYPE robot>" + CLEAN,
    "default namespace": CLEAN.replace("<robot", '<robot xmlns="http://www.ros.org"'),
    "undeclared prefix": CLEAN.replace("<limit", '<limit drake:acceleration="1"'),
    "unused xacro": CLEAN.replace("</robot>", '<xacro:property name="a" value="1"/></robot>'),
    "cdata": CLEAN.replace("</robot>", "<gazebo><![CDATA[ <!-- & ]]></gazebo></robot>"),
    "commented out": CLEAN.replace("</robot>", f"<!-- {link('old')} --></robot>"),
    "single quotes": CLEAN.replace('"', "'"),
    "line break in numbers": CLEAN.replace("0.5 -1 2", "\n0.5\t-1\n  2 ").replace("1.5", "1.5\n"),
    "commas": CLEAN.replace("0.5 -1 2", "0.5, -1, 2"),
    "tight commas": CLEAN.replace("0.5 -1 2", "0.5,-1,2"),
    "other spellings": CLEAN.replace("0.5 -1 2", "+.5 -1. 0.2E+01"),
    "utf-8": CLEAN.encode(),
    "utf-8 with mark": CLEAN.encode("utf-8-sig"),
    "utf-8 called latin-1": declared("ISO-8859-1").encode(),
    "utf-8 called utf-16": declared("UTF-16").encode(),
    "utf-16": declared("UTF-8").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without mark": CLEAN.encode("utf-16-le"),
    "utf-16 big-endian without mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "cp1252 called utf-8": declared("UTF-8").encode("cp1252"),
    "cp1252 called utf-16": declared("UTF-16").encode("cp1252"),
    "cp1252 called nonsense": declared("ANSI").encode("cp1252"),
    "latin-9": declared("ISO-8859-15").encode("iso-8859-15"),
}


@pytest.mark.parametrize("form", RESAVED)
def test_resaved_files_give_the_same_robot(tmp_path, form):
    content, path = RESAVED[form], tmp_path / "arm.urdf"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    expected = load(CLEAN)
    assert load(content) == load(path) == load(str(path)) == expected

    published = urdf_text(content)
    assert load_model_from_text(published) == expected
    assert ElementTree.fromstring(published).get("name") == "sample"


def test_a_robot_needs_no_name():
    text = CLEAN.replace(' name="sample"', "")
    assert load(text).bodies == load(CLEAN).bodies
    assert ElementTree.fromstring(urdf_text(text)).get("name")


def test_published_text_keeps_the_geometry():
    shapes = ElementTree.fromstring(urdf_text("two_link")).findall("link/visual/geometry/cylinder")
    assert len(shapes) == 4


def test_a_path_object_is_never_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("panda").write_text(pendulum())
    assert (load(Path("panda")).nv, load("panda").nv) == (1, 7)


def test_text_from_elsewhere_is_never_a_path_or_a_name(tmp_path):
    (tmp_path / "arm.urdf").write_text(pendulum())
    for text in ("panda", str(tmp_path / "arm.urdf")):
        with pytest.raises(DescriptionError, match="holds no XML"):
            load_model_from_text(text)


@pytest.mark.parametrize("read", [load_model, load_model_from_text, urdf_text])
def test_text_is_never_expanded(read):
    text = f'<robot {XACRO}><link name="a"/><xacro:include filename="more.xacro"/></robot>'
    with pytest.raises(DescriptionError, match=r"xacro:include.*never in XML text"):
        read(text)


def test_what_is_not_a_robot_file(tmp_path):
    (tmp_path / "empty.urdf").touch()
    (tmp_path / "circle.urdf").symlink_to(tmp_path / "circle.urdf")
    for source, cause in [
        (
            tmp_path,
            "is a directory, not a URDF, xacro or MJCF file. It holds circle.urdf, empty.urdf",
        ),
        (tmp_path / "absent.urdf", "absent.urdf: cannot be read: No such file"),
        (tmp_path / "circle.urdf", "circle.urdf: cannot be read"),
        (tmp_path / "empty.urdf", "empty.urdf: is empty"),
        ("pnda", "no such file, and no bundled robot (panda, ur5e, "),
        ("", "no such file"),
        ("a/\0", "is not a path"),
        (bytes(range(256)), "malformed XML"),
        ("<robot>" + " " * capacity.MAX_BYTES, "limit of 16 MB"),
    ]:
        with pytest.raises(DescriptionError, match=re.escape(cause)):
            load_model(source)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (None, {}),
        (CLEAN, {"xacro_args": {"a": "1"}}),
        ("panda", {"xacro_args": ["a:=1"]}),
        ("panda", {"floating_base": "false"}),
    ],
)
def test_bad_arguments(source, options):
    with pytest.raises(ArgumentError):
        load_model(source, **options)


def test_plain_urdf_does_not_import_xacro():
    script = "import sys, robodyn_ros as rd; rd.load('panda'); sys.exit('xacro' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
