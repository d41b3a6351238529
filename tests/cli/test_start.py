import subprocess
import sys

SLOW = {"alembic", "celery", "flask", "numpy", "openai", "openpyxl", "torch", "wordfreq"}
SCRIPT = """
import sys
from foilsmith.cli.main import cli
for line in ("banks", "jobs", "models", "schedules", "users list", "review -h", "export -h", "generate -h"):
    cli(line.split(), standalone_mode=False)
print(*sys.modules)
"""


def test_commands_that_need_no_model_import_no_slow_library(queue):
    ran = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    imported = set(ran.stdout.splitlines()[-1].split())
    assert "sqlmodel" in imported and not imported & SLOW
