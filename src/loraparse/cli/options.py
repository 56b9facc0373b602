"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from loraparse.analysis.spec import FormatName

Model = Annotated[str | None, Option(help="A folder, a Hugging Face repository or starter. [default: multilingual]")]
Engine = Annotated[
    Literal["auto", "onnx", "transformers", "vllm"],
    Option(help="auto picks the fastest for the model and the machine."),
]
Parser = Annotated[str | None, Option(help="A baseline parser's folder. It finds the trees instead of the model.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Dtype = Annotated[
    Literal["auto", "float32", "bfloat16"], Option(help="auto is int8 on onnx, and bfloat16 where the hardware has it.")
]
Until = Annotated[Literal["LS", "WX", "UD"], Option(case_sensitive=False, help="The last stage to run.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Data = Annotated[
    Path | None, Option(envvar="LORAPARSE_DATA", help="A folder in which to look for UD treebanks by name.")
]
RecipeName = Annotated[str, Option("--recipe", help="A bundled recipe's name, or a YAML file.")]
BaseModel = Annotated[str | None, Option(help="A Hugging Face repository or a folder, instead of the recipe's.")]
Format = Annotated[FormatName | None, Option("--format", help="The task format, instead of the recipe's.")]
Treebanks = Annotated[
    list[str] | None,
    Option("--treebank", help="A UD name, folder or CoNLL-U file, instead of the recipe's. Repeatable."),
]
TreebankLanguage = Annotated[str | None, Option(help="The treebanks' language, where their names do not tell it.")]
MaxSteps = Annotated[int | None, Option(min=1, help="Train each adapter for this many steps.")]
