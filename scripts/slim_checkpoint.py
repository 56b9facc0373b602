"""Copy an unfinished run to a small folder, from which the same training command goes on.

    python scripts/slim_checkpoint.py runs/mine runs/mine-slim

Only each adapter's last complete checkpoint is copied, with its weights in float16. The optimizer's momentum is
dropped; the step, the schedule and the history are kept. Training writes the examples and tables again from the
treebanks, so it needs the same data. Finished adapters are copied as they are.
"""

import argparse
import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from loraparse.training.workspace import Workspace


def slim_weights(path: Path) -> None:
    weights = {name: weight.to(torch.float16) for name, weight in load_file(path).items()}
    if too_large := [name for name, weight in weights.items() if not weight.isfinite().all()]:
        raise SystemExit(f"{too_large[0]} has values that float16 cannot hold. Copy the whole run instead.")
    save_file(weights, path, {"format": "pt"})


def slim_optimizer(path: Path) -> None:
    torch.save(torch.load(path, map_location="cpu", weights_only=True) | {"state": {}}, path)


def slim_run(source: Path, target: Path) -> None:
    workspaces = [Workspace(plan.parent) for plan in sorted(source.glob("checkpoints/*/plan.json"))]
    checkpoints = [checkpoint for workspace in workspaces if (checkpoint := workspace.last_checkpoint())]
    if not checkpoints:
        raise SystemExit(f"{source} has no complete checkpoint. Give the --output folder of an unfinished run.")
    if target.exists() or target.resolve().is_relative_to(source.resolve()):
        raise SystemExit(f"{target} must be a new folder, outside {source}.")
    # The run may be going on, and delete its checkpoint during the copy. The target appears only if all went well.
    partial = target.with_name(f".{target.name}.partial")
    try:
        shutil.copytree(source, partial, ignore=shutil.ignore_patterns("checkpoints", ".*"))
        for checkpoint in checkpoints:
            # Resuming does not read `training_args.bin`, which holds the paths of the machine that saved it.
            unneeded = shutil.ignore_patterns("training_args.bin")
            copy = shutil.copytree(checkpoint, partial / checkpoint.relative_to(source), ignore=unneeded)
            shutil.copy(checkpoint.with_name("plan.json"), copy.parent)
            if not (checkpoint / "complete").exists():
                raise SystemExit(f"Training replaced {checkpoint} during the copy. Run this again.")
            for path in copy.glob("*.safetensors"):
                slim_weights(path)
            slim_optimizer(copy / "optimizer.pt")
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="the --output folder of an unfinished run")
    parser.add_argument("target", type=Path, help="the folder to write")
    arguments = parser.parse_args(given)
    slim_run(arguments.source, arguments.target)
    size = sum(path.stat().st_size for path in arguments.target.rglob("*") if path.is_file())
    print(f"{arguments.target} has {size / 1e6:.1f} MB. Resume with the same command and --output {arguments.target}.")


if __name__ == "__main__":
    main()
