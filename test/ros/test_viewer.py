"""The viewer, in a real browser."""

import io
import subprocess
import sys

import numpy as np
from browser import command, has, page_at, shows
from description.samples import frame, joint, link, robot
from extras import needs
from known_logs import write_csv
from matplotlib.image import imread
from motions import HOME

RED = '<material name="red"><color rgba="1 0 0 1"/></material>'
HANDLE = 150  # red pixels: the reference's axis has about 60, and the handle 370


def pixels(page, colour):
    """Where the scene is plainly of this primary colour, as rows of y and x."""
    image = imread(io.BytesIO(page.screenshot()))[:, :560, :3]
    image[:, :40] = 1.0  # where viser warns of slow graphics
    others = np.delete(image, colour, axis=2).max(axis=2)
    return np.argwhere((image[..., colour] > 0.45) & (others < 0.5 * image[..., colour]))


def grab_the_handle(page):
    red = next(x for _ in range(30) if len(x := pixels(page, 0)) > HANDLE)
    y, x = red[red[:, 1] < red[:, 1].min() + 15].mean(axis=0)  # the tip of an arrow
    page.mouse.move(x, y)
    page.mouse.down()
    return x, y


@needs("viser", "trimesh")
def test_a_log_is_replayed_with_meshes_where_they_resolve(tmp_path):
    import trimesh

    (tmp_path / "meshes").mkdir()
    trimesh.creation.box([100, 100, 100]).export(tmp_path / "meshes" / "cube.stl")

    def with_mesh(name, file):
        mesh = f'<mesh filename="package://mine/meshes/{file}" scale="0.001 0.001 0.001"/>'
        visual = f"<visual><geometry>{mesh}</geometry>{RED}</visual>"
        return link(name).replace("</link>", f"{visual}</link>")

    name = "<img src=x onerror=alert(1)>"
    parts = [frame("base"), with_mesh("a", "missing.stl"), with_mesh("b", "cube.stl")]
    parts += [joint(name.replace("<", "&lt;"), "base", "a", inside='<axis xyz="0 0 1"/>')]
    parts += [joint("j", "a", "b", inside='<origin xyz="0.2 0 0.2"/>')]
    (tmp_path / "mine.urdf").write_text(robot(*parts))
    q = np.array([[0.0, 0.0], [0.0, 0.0]])
    log = write_csv(tmp_path / "log.csv", [name, "j"], np.array([0, 1.0]), q, q, q + 42)
    with command("view", log, "--urdf", tmp_path / "mine.urdf", "--tool-frame", "b") as viewer:
        url = viewer.stdout.readline().split()[-1]
        assert url.startswith("http://127.0.0.1:")
        with page_at(url) as page:
            shows(page, "42.0 of 100")
            assert page.get_by_text(name).count() == 1 and not page.locator("img[src=x]").count()
            assert any(len(pixels(page, 0)) > 1000 for _ in range(30))


@needs("viser", "trimesh")
def test_the_live_view_shows_the_state_and_its_handle_moves_the_arm(robodyn):
    arm = robodyn(controller={"collision.reaction": "stop"}, simulator={"rate": 250})
    environment = arm.client.domain.environment
    with command("view", "--interactive", env=environment) as viewer:
        url = viewer.stdout.readline().split()[-1]
        with page_at(url) as page:
            # A paused simulator sends no states.
            arm.client.until(
                lambda: arm.advance(0.05) and has(page, "joint mode, active"), "the first state", 90
            )
            x, y = grab_the_handle(page)
            page.mouse.move(x - 15, y + 5, steps=2)
            page.mouse.up()
            arm.client.report("robodyn_controller", goals_accepted="1")
            assert np.abs(arm.advance(1.0).positions[-1] - HOME).max() > 0.01
            arm.push([30, 0, 0], 1.0)
            arm.advance(0.3)
            shows(page, "fault: a collision")
            shows(page, "30.0 N")


@needs("viser", "trimesh")
def test_without_interactive_it_has_no_handle_and_nothing_to_send_with(robodyn):
    arm = robodyn(simulator={"rate": 250})
    with command("view", env=arm.client.domain.environment) as viewer:
        with page_at(viewer.stdout.readline().split()[-1]) as page:
            arm.client.until(
                lambda: arm.advance(0.05) and has(page, "joint mode, active"), "the first state", 90
            )
            assert any(len(pixels(page, 0)) for _ in range(30))  # the scene is drawn
            assert all(len(pixels(page, 0)) < HANDLE for _ in range(3))
        node, view = arm.node, ("robodyn_view", "/")
        assert not [x for x in node.get_node_names() if x.startswith("_robodyn_client")]
        ways = {
            *dict(node.get_publisher_names_and_types_by_node(*view)),
            *dict(node.get_client_names_and_types_by_node(*view)),
        }
        assert ways <= {"/parameter_events", "/robodyn_controller/get_parameters"}
    arm.client.report("robodyn_controller", goals_accepted="0", goals_refused="0")


@needs("viser", "trimesh")
def test_the_tool_follows_the_handle_of_the_teleop_demo_while_it_is_dragged(tmp_path):
    with command("demo", "teleop", "--view", "--out", tmp_path) as demo:
        url = next(line for line in demo.stdout if "http://" in line).split()[-1]
        with page_at(url) as page:
            shows(page, "joint mode, active")
            x, y = grab_the_handle(page)
            page.mouse.move(x - 200, y + 70, steps=2)  # out of reach, and not let go
            shows(page, "limited by")


def test_without_the_extra_it_says_what_to_install():
    code = "import sys; sys.modules['viser'] = None; import robodyn_ros.cli.__main__"
    done = subprocess.run([sys.executable, "-c", code, "view"], capture_output=True, text=True)
    assert done.returncode == 1 and "pip install viser" in done.stderr
