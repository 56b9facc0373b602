"""Train LoRA adapters: `accelerate launch train_lora.py --task WX`. The same as `loraparse train`."""

import sys

from loraparse.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
