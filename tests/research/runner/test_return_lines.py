import subprocess
import sys

SCRIPT = """
import sys
import eleusis

for tool_id in (3, 4):
    sys.monitoring.use_tool_id(tool_id, "another tool")
try:
    eleusis.play(lambda observation: {"experiment": "RBG"}, preset="quick")
except eleusis.BotError as error:
    print(error)
"""


def test_a_function_is_called_when_other_tools_hold_every_monitoring_id():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert "'RBG' is not a strip" in result.stdout
