import signal
import subprocess
import sys

CHILD = """
import os, stat, time
from foilsmith.worker.supervisor import end_with_supervisor
end_with_supervisor()
print(stat.S_ISFIFO(os.fstat(0).st_mode), flush=True)
time.sleep(60)
"""


def test_a_worker_watches_its_pipe_without_reading_standard_input():
    with subprocess.Popen(
        [sys.executable, "-c", CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline().strip() == b"False"
        assert child.poll() is None
        child.stdin.close()
        assert child.wait(30) == -signal.SIGTERM
