"""The commands that stand beside a running controller."""

import os
import signal

import numpy as np
import pytest
from browser import command
from extras import needs

from robodyn_ros import RobodynWarning
from robodyn_ros.cli.main import main
from robodyn_ros.recording.reading import read_log


@needs("rosbags", "mcap")
def test_excite_send_record_identify_and_plot(robodyn, tmp_path, capsys):
    plant = {"payload.mass": 0.8, "payload.com": [0, 0.02, 0.05], "friction.coulomb": 0.4}
    arm = robodyn(armature=0.1, simulator={**plant, "rate": 250})
    domain = arm.client.domain.environment
    motion, closed, killed = tmp_path / "e.csv", tmp_path / "closed", tmp_path / "killed"
    assert main(["excite", "--urdf", "panda", "--seconds", "8", "--out", str(motion)]) == 0
    with (
        command("record", closed, env=domain) as first,
        command("record", killed, env=domain) as second,
    ):
        for recorder in first, second:
            os.set_blocking(recorder.stdout.fileno(), False)
            said = b""
            while said.count(b"  /") < 7:  # each topic that this arm publishes
                assert recorder.poll() is None
                arm.advance(0.1)
                said += recorder.stdout.buffer.read() or b""
        with command("send", motion, env=domain) as sender:
            assert sender.wait() == 0
        trace = arm.advance(8.2)
        first.send_signal(signal.SIGTERM)
        assert first.wait() == 0

    log = read_log(closed)
    # By their stamps, since the simulator sends a state again if its answer is late.
    states, reference, commands = (
        x.at(arm.joint_names, trace.times) for x in (log.states, log.reference, log.commands)
    )
    assert states.position == pytest.approx(trace.positions, abs=1e-12)
    assert 1e-5 < np.abs(reference.position - states.position).max() < 0.02
    assert 1 < np.abs(commands.effort - reference.effort).max() < 10 and log.reports
    with pytest.warns(RobodynWarning, match="not closed properly"):
        assert len(read_log(killed).states.times) > 1500

    for flags in [], ["--commands"]:
        assert (
            main(["identify", str(closed), "--out", f"{tmp_path}/fit.yaml", "--force", *flags]) == 0
        )
        mass = float(capsys.readouterr().out.partition("payload: ")[2].split()[0])
        assert mass == pytest.approx(0.8, rel=0.01)
    assert main(["plot", str(closed), "--out", f"{tmp_path}/log.png"]) == 0
