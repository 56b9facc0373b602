"""What the tests of training share."""

import importlib.util
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


class KilledError(Exception):
    """Stands for the end of the process."""


def load_script(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / f"scripts/{name}.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    return script


def deepen(base, folder, layers=8):
    """A tiny random base model with enough layers for the bundled recipes. A decoder needs only half as many."""
    from transformers import AutoConfig, AutoModel, AutoModelForCausalLM

    config = AutoConfig.from_pretrained(shutil.copytree(base, folder))
    is_encoder = config.model_type == "xlm-roberta"
    config.num_hidden_layers = layers if is_encoder else layers // 2
    if getattr(config, "layer_types", None):
        config.layer_types = (config.layer_types * layers)[: config.num_hidden_layers]
    (AutoModel if is_encoder else AutoModelForCausalLM).from_config(config).save_pretrained(folder)
    return folder


def train_to_checkpoint(recipe, output, mix="UD"):
    """Leave the run as a kill just after its first checkpoint would."""
    import pytest

    from loraparse.training.run import train
    from loraparse.training.workspace import Workspace

    mark = Workspace.mark_complete

    def mark_and_die(workspace, step):
        mark(workspace, step)
        raise KilledError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workspace, "mark_complete", mark_and_die)
        with pytest.raises(KilledError):
            train(recipe, output, [mix])
