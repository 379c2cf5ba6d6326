import os
import re
from functools import partial
from pathlib import Path

import pytest
from motions import PANDA

pytest.importorskip("rclpy")

from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.action import get_action_server_names_and_types_by_node
from topics import CONTROLLER

from robodyn_ros import ArgumentError
from robodyn_ros.ros import interface

SOUND = {**PANDA, "robot_adds_gravity": False}


@pytest.mark.parametrize(
    ("program", "values", "cause"),
    [
        ("controller", PANDA, "set robot_adds_gravity"),
        ("controller", {**SOUND, "gains.bandwith": 30}, "Did you mean 'gains.bandwidth'?"),
        ("controller", {**SOUND, "joints": ["panda_jiont1"]}, "Did you mean 'panda_joint1'?"),
        ("controller", {**SOUND, "limits.effort": [1, 2]}, "limits.effort has 2 numbers"),
        ("controller", {**SOUND, "urdf": "/no/such.urdf"}, "/no/such.urdf: cannot be read"),
        ("simulator", {**PANDA, "rate": -1}, "rate must be a number from 10 to 20000"),
        ("simulator", {**PANDA, "initial_positions": 9}, "outside its range"),
    ],
)
def test_bad_parameters_stop_a_node_with_one_message(client, tmp_path, program, values, cause):
    client.domain.environment |= {"ROBODYN_CACHE": "", "TMPDIR": str(tmp_path)}
    child = client.start(program, values)
    assert child.process.wait(60) == 1
    (line,) = child.log.splitlines()
    assert cause in line
    with pytest.raises(ProcessLookupError):
        os.killpg(child.process.pid, 0)
    assert not any(tmp_path.iterdir())


def test_the_node_and_its_loop_share_kernels_only_while_they_start(client, tmp_path):
    client.domain.environment |= {"ROBODYN_CACHE": "", "TMPDIR": str(tmp_path)}
    client.start("controller", {**SOUND, "urdf": "two_link"})
    client.until(lambda: any(tmp_path.glob("robodyn-kernels-*/*")), "a kernel")
    loop = client.report(CONTROLLER)["loop_pid"]
    assert not any(tmp_path.iterdir())
    assert Path(f"/proc/{loop}/comm").read_text() == "robodyn_loop\n"


def test_parameters_are_described_and_bad_changes_are_rejected(client, robodyn):
    rig = robodyn(controller={"realtime.cpus": [4000]})
    names = ["gains.bandwidth", "law"]
    service = f"{CONTROLLER}/describe_parameters"
    bandwidth, law = client.call(DescribeParameters, service, names=names).descriptors
    assert "rad/s" in bandwidth.description and bandwidth.floating_point_range[0].to_value == 500
    assert law.read_only and "computed_torque" in law.additional_constraints
    for change, cause in [
        ({"gains.bandwidth": -1}, "must be a number from 0.1 to 500"),
        ({"gains.bandwidth": 1e4}, "out of range"),
        ({"gains.stiffness": [1.0, 2.0]}, "has 2 numbers"),
        ({"payload.mass": 1, "payload.inertia": [-1.0, 0.0, 0.0]}, "negative eigenvalue"),
        ({"law": "computed_torque"}, "read-only"),
        ({"use_sim_time": False}, "fixed at the start"),
    ]:
        with pytest.raises(ArgumentError, match=cause):
            rig.retune(change)
    rig.retune({"gains.bandwidth": 120})
    (value,) = client.call(GetParameters, f"{CONTROLLER}/get_parameters", names=names[:1]).values
    assert value.integer_value == 120
    rig.advance(0.1)
    client.report(CONTROLLER, bandwidth="120")
    client.until(lambda: "may oscillate" in client.reports[CONTROLLER]["message"], "a warning")
    rig.retune({"gains.bandwidth": ""})
    report = client.report(CONTROLLER, bandwidth="45")
    assert 0 < float(report["step_median_us"]) <= float(report["step_max_us"])
    assert rig.controller.log.count("was not permitted the cores [4000]") == 1


def test_the_declared_topics_and_services_are_those_of_the_running_nodes(robodyn):
    pytest.importorskip("control_msgs")
    node = robodyn("ur5e_gripper", **{"gripper.joint": "finger"}).node

    def offered(name):
        owners = {name, f"_{name}_loop"} & set(node.get_node_names())
        queries = {
            "in": node.get_subscriber_names_and_types_by_node,
            "out": node.get_publisher_names_and_types_by_node,
            "service": node.get_service_names_and_types_by_node,
            "action": partial(get_action_server_names_and_types_by_node, node),
        }
        return {
            (topic.replace(f"/{name}/", "/~/"), role, re.sub("/.*/", "/", kinds[0]))
            for role, query in queries.items()
            for owner in owners
            for topic, kinds in query(owner, "/")
            if not re.search("parameter|type_description|rosout", topic)
            and "/_action/" not in topic
        }

    for name, ends, clock in (
        ("robodyn_controller", interface.CONTROLLER, {("/clock", "in", "rosgraph_msgs/Clock")}),
        ("robodyn_simulator", interface.SIMULATOR, set()),
    ):
        declared = {("/" + end.name.lstrip("/"), end.role, end.kind) for end in ends} | clock
        robodyn.client.until(lambda n=name, d=declared: offered(n) >= d, f"{declared}")
        assert offered(name) == declared
