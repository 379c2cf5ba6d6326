"""Makes the reference page from the declarations: python docs/reference.py > docs/reference.md"""

import json

from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.parameters.declarations import Declaration, declarations, is_set
from robodyn_ros.parameters.robot_settings import RobotSettings
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.ros import interface

HEAD = """\
## Parameters

`robodyn init FILE` writes all of these into a commented file. Those marked *live* may change while
the node runs, and empty text sets one back to its default. A bad change is rejected.

The nodes read `-p` and `--params-file` themselves, in ROS's syntax, with these differences:

- A later argument always wins over an earlier one, also over a section that names the node.
  One that changes the order of `joints` under an earlier list for each joint is refused.
- An integer serves for a float, also inside a list. UTF-8, UTF-16 and Windows-1252 are read.
- An unknown name stops the node, also under `/**`. The other node's names are passed over.
- A section that nearly names the node, or lacks its namespace, is an error, or a warning if another
  section applies. `/**/robodyn_controller` fits any namespace.
- A file may have 4 MB. A relative `urdf` starts from the working directory."""


def section(title: str, group: type, known: dict[str, Declaration]) -> str:
    lines = [
        f"### {title}",
        "",
        "| Name | Values | Default | Meaning |",
        "| --- | --- | --- | --- |",
    ]
    for name, declared in declarations(group):
        if name not in known:
            default = f"`{json.dumps(declared.default)}`" if is_set(declared.default) else ""
            live = " *live*" if declared.live else ""
            meaning = declared.meaning.replace("<", "&lt;")
            lines.append(f"| `{name}`{live} | {declared.kind} | {default} | {meaning} |")
    return "\n".join(lines)


def topics(title: str, ends: tuple[interface.End, ...]) -> str:
    rows = [f"| `{end.name}` | {end.role} | {end.kind} | {end.meaning} |" for end in ends]
    head = ["| Name | Role | Type | Meaning |", "| --- | --- | --- | --- |"]
    return "\n".join([f"### {title}", "", *head, *rows])


shared = dict(declarations(RobotSettings))
print(
    "# Reference\n\n<!-- Made by docs/reference.py. -->\n\n## Topics and services",
    topics("Of robodyn_controller", interface.CONTROLLER),
    topics("Of robodyn_simulator", interface.SIMULATOR),
    HEAD,
    section("Both nodes", RobotSettings, {}),
    section("robodyn_controller", ControllerSettings, shared),
    section("robodyn_simulator", SimulatorSettings, shared),
    sep="\n\n",
)
