"""Turn off the usage reports of the libraries that run and train models.

They read these variables when they are imported, so the package imports this module before anything else. Child
processes inherit the variables. A value that the user has set is left alone.
"""

import os
import sys

OPT_OUTS = {
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime, which would also save a device id in the home folder
    "HF_HUB_DISABLE_TELEMETRY": "1",  # the Hub client, and through it transformers and TRL
    "RAY_USAGE_STATS_ENABLED": "0",
    "VLLM_NO_USAGE_STATS": "1",
}


def _opt_out() -> None:
    unset = {name: value for name, value in OPT_OUTS.items() if not os.environ.get(name)}
    os.environ.update(unset)
    # A program may import transformers before this package, and the Hub client has then read its variable already.
    if "HF_HUB_DISABLE_TELEMETRY" in unset and (constants := sys.modules.get("huggingface_hub.constants")):
        vars(constants)["HF_HUB_DISABLE_TELEMETRY"] = True


_opt_out()
