import os
import shutil
import socket
import sys
from dataclasses import replace

import pytest

from sentry.proof.process import LimitError
from sentry.proof.sandbox import Sandbox


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return str(tmp_path / "work")


def node(tools, script):
    return [next(each for each in tools.compilers if len(each.command) == 3).command[0], "--eval", script]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_bubblewrap_hides_the_network_and_other_folders(tools, folder, tmp_path):
    if tools.sandbox.kind != "bubblewrap":
        # .ci/run sets the variable, so that the sandbox cannot go untested there.
        give_up = pytest.fail if os.environ.get("REQUIRE_BUBBLEWRAP") else pytest.skip
        give_up("bubblewrap is not installed, or may not make user namespaces")
    (tmp_path / "note").write_text("text")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        dial = f"require('net').connect({port}, '127.0.0.1', () => process.exit(0)).on('error', () => process.exit(3))"
        assert Sandbox().run(node(tools, dial), folder).status == 0
        assert tools.sandbox.run(node(tools, dial), folder).status == 3
    script = f"echo a > own; echo b > ../beside; /bin/cat {tmp_path}/note; /bin/grep CapEff /proc/self/status"
    done = tools.sandbox.run(["/bin/sh", "-c", script], folder)
    assert done.out.split() == ["CapEff:", "0" * 16]
    assert "Read-only file system" in done.err
    assert os.listdir(folder) == ["own"]


def test_nothing_is_inherited_even_with_no_isolation(folder):
    assert Sandbox().run([shutil.which("env")], folder).out == f"HOME={folder}\n"


def test_time_and_output_are_limited(tools, folder):
    with pytest.raises(LimitError, match="time limit"):
        replace(tools.sandbox, seconds=0.2).run([shutil.which("sleep"), "30"], folder)
    with pytest.raises(LimitError, match="bytes of output"):
        replace(tools.sandbox, output=2**16).run([shutil.which("yes")], folder)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no such limit")
def test_memory_is_limited(tools, folder):
    greedy = node(tools, "Buffer.alloc(2 ** 30)")
    assert tools.sandbox.run(greedy, folder).status == 0
    assert "allocation failed" in replace(tools.sandbox, memory=2**29).run(greedy, folder).err
