"""With the models at hand, nothing is sent and nothing is left in the home folder."""

import json
import os
import sys

import matplotlib
from support import TREEBANKS, run

from loraparse.engines.telemetry import OPT_OUTS

# Stops the program before it opens a connection, or imports a library that would report its use.
GUARDED_COMMANDS = """
import json, os, sys

SETTINGS = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}

def guard(event, arguments):
    connects = event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
    reports = event == "import" and arguments[0] in SETTINGS and os.environ.get(SETTINGS[arguments[0]]) != "1"
    if connects or reports:
        print("leak:", event, arguments[:2], file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(guard)
from loraparse.cli import main

for arguments in json.loads(sys.argv[1]):
    try:
        main(arguments)
    except SystemExit as stop:
        assert not stop.code
assert {"onnxruntime", "trl"} <= set(sys.modules)
"""


def python(program, *arguments, **variables):
    """Run a program without the variables that would hide a report. TRL sends none if `CI` is set."""
    hiding = {*OPT_OUTS, "CI", "HF_HUB_OFFLINE", "DO_NOT_TRACK", "DISABLE_TELEMETRY", "HF_HOME", "XDG_CACHE_HOME"}
    environment = {name: value for name, value in os.environ.items() if name not in hiding} | variables
    return run("-c", program, *arguments, command=[sys.executable], env=environment)


def test_a_parse_and_a_training_step_open_no_connection_and_leave_no_file(random_model, base, tmp_path):
    (home := tmp_path / "home").mkdir()
    parse = ["parse", "--model", random_model("encoder", "heads"), "--engine", "onnx", "--text", "It rains."]
    train = ["train", "--task", "WX", "--base-model", base("llama"), "--treebank", TREEBANKS[0], "--max-steps", 1]
    train += ["--recipe", "small", "--output", tmp_path / "model"]
    commands = json.dumps([list(map(str, command)) for command in (parse, train)])
    fonts = matplotlib.get_cachedir()  # drawing the loss curve would otherwise list the fonts again, in the home folder
    result = python(GUARDED_COMMANDS, commands, HOME=str(home), USERPROFILE=str(home), MPLCONFIGDIR=fonts)
    assert result.returncode == 0, result.stderr
    assert "# sent_id" in result.stdout
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_a_users_setting_is_kept_and_an_earlier_import_is_covered():
    program = "from huggingface_hub import constants; import loraparse; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    assert python(program).stdout == "True\n"
    assert python(program, HF_HUB_DISABLE_TELEMETRY="0").stdout == "False\n"
