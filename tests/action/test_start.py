import subprocess
import sys

PROBE = """
import sys, threading
from sentry.github.run import loading_client
print("github" in sys.modules)
with loading_client():
    pass
print("github" in sys.modules, threading.active_count())
"""


def test_the_client_loads_beside_the_fetch_and_leaves_no_thread_to_bar_workers():
    done = subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True", "1"]
