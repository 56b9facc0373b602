"""The prompted formats on the starter's base model, with the tokens and steps that they take.

table     the paper's format under our constraints
generate  the same prompts through plain batched `generate`
ceiling   the base model's bare forward pass, in the best of several shapes

A weak `table` model rambles, so both `table` runs do all the model's work but are held to the gold answers. Their
time therefore does not depend on the adapters' weights, and they borrow the starter's.

With --gemma-shape, a network of gemma-2-9b's shape with random weights and rank-8 adapters does the work on a GPU. The
tokenizer is still the starter's, and so are the `onepass` answers, whose small cost is counted too.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from measuring import first_words, seconds

GENERATE_ROWS = 32

Run = Callable[[Sequence[Any]], tuple[int, int]]
"""Parses the text of some gold sentences, and returns the model tokens and decoding steps that it took."""


def counted(engine: Any, work: Callable[[], object]) -> tuple[int, int]:
    tokens, steps = engine.usage.tokens, engine.usage.steps
    work()
    return engine.usage.tokens - tokens, engine.usage.steps - steps


def onepass(pipeline: Any, _: Sequence[Any]) -> Run:
    from loraparse.corpus.rawtext import as_raw_text

    return lambda sentences: counted(pipeline.ud.engine, lambda: pipeline.parse(as_raw_text(sentences).text))


def table_work(pipeline: Any, every: Sequence[Any]) -> Callable[[Sequence[Any]], Iterator[tuple[str, Any, list[Any]]]]:
    """A function that gives each `table` task with its gold pairs for some of the sentences."""
    from loraparse.analysis import gold
    from loraparse.analysis.items import Passage, Sentences
    from loraparse.analysis.sizes import windows
    from loraparse.corpus.rawtext import as_raw_text
    from loraparse.corpus.text import split_paragraphs
    from loraparse.formats.registry import FORMATS, make_task, new_spec

    def pairs(sentences: Sequence[Any]) -> dict[Any, list[Any]]:
        plain = as_raw_text(sentences)
        starts = {sentence.start_char for sentence in plain.sentences}
        passages = [
            pieces[seen.start : seen.stop]
            for pieces in split_paragraphs(plain.text)
            for seen, _ in windows(pipeline.ls.piece_costs(pieces), pipeline.ls.limits.passage_tokens)
        ]
        answers = [
            Sentences({"English": 0}, [i for i, p in enumerate(ps) if i and p.start in starts]) for ps in passages
        ]
        return {
            "LS": [
                (Passage(pieces, pipeline.languages), answer) for pieces, answer in zip(passages, answers, strict=True)
            ],
            "WX": [gold.segments(sentence) for sentence in sentences],
            "UD": [gold.arcs(sentence) for sentence in sentences],
        }

    vocabulary, tasks = pipeline.ud.task.vocabulary, {}
    for name, found in pairs(every).items():
        seen = FORMATS["table"].tasks[name].seen_labels(found)
        tasks[name] = make_task(
            name, new_spec(name, "table", vocabulary, pipeline.ud.limits, {"": "English"}, seen), vocabulary
        )
    return lambda some: (
        (getattr(pipeline, name.lower()).adapter, tasks[name], found) for name, found in pairs(some).items()
    )


def table(pipeline: Any, every: Sequence[Any]) -> Run:
    from loraparse.engines.protocol import Pick

    def held(decoder: Any, ids: list[int]) -> Any:
        position, pick = 0, None
        try:
            while True:
                step = decoder.send(pick)
                yield step
                position += len(step.feed)
                pick = Pick(ids[position], 1.0)
        except StopIteration as stop:
            return stop.value

    work, engine = table_work(pipeline, every), pipeline.ud.engine

    def parse(sentences: Sequence[Any]) -> None:
        for adapter, task, pairs in work(sentences):
            engine.decode(adapter, [held(task.decoder(i), task.example(i, a, None).input_ids) for i, a in pairs])

    return lambda sentences: counted(engine, lambda: parse(sentences))


def generate(pipeline: Any, every: Sequence[Any]) -> Run:
    import torch

    from loraparse.networks.devices import shape_free_attention

    work, network = table_work(pipeline, every), pipeline.ud.engine.network
    rows = GENERATE_ROWS * (8 if network.device.type == "cuda" else 1)

    def run(sentences: Sequence[Any]) -> tuple[int, int]:
        tokens = steps = 0
        for adapter, task, pairs in work(sentences):
            network.switch(adapter)
            jobs = [(task.prompt(item), len(task.example(item, answer, None).input_ids)) for item, answer in pairs]
            jobs.sort(key=lambda job: job[1])
            for batch in (jobs[start : start + rows] for start in range(0, len(jobs), rows)):
                width, lengths = max(len(p) for p, _ in batch), [total - len(prompt) for prompt, total in batch]
                ids = torch.tensor([[0] * (width - len(p)) + p for p, _ in batch], device=network.device)
                mask = torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p, _ in batch], device=network.device)
                length = {"min_new_tokens": max(lengths), "max_new_tokens": max(lengths)}
                with shape_free_attention():
                    network.model.generate(ids, attention_mask=mask, do_sample=False, pad_token_id=0, **length)
                tokens, steps = tokens + sum(total for _, total in batch), steps + sum(lengths)
        return tokens, steps

    return run


def ceiling(pipeline: Any, tokens: int) -> float:
    """Tokens a second, in the fastest of several shapes without padding."""
    import torch

    network, rates = pipeline.ud.engine.network, []
    totals = (16384, 32768) if network.device.type == "cuda" else (512, 1024, 2048)
    shapes = [(total // length, length) for total in totals for length in (64, 128)]
    for shape in shapes:
        ids = torch.randint(1000, shape)
        repeats = max(3, tokens // len(shapes) // ids.numel())
        with torch.no_grad():
            network.hidden(ids).sum().item()
            start = time.perf_counter()
            for _ in range(repeats):
                network.hidden(ids)[0, 0, 0].item()
        rates.append(repeats * ids.numel() / (time.perf_counter() - start))
    return max(rates)


def enlarge(pipeline: Any) -> None:
    """Give the pipeline's work to a random network of gemma-2-9b's shape."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, Gemma2Config

    from loraparse.engines import network
    from loraparse.engines.protocol import EngineOptions
    from loraparse.engines.transformers_engine import TransformersEngine
    from loraparse.networks.lora import save_adapter

    shape = {"hidden_size": 3584, "intermediate_size": 14336, "num_hidden_layers": 42, "num_attention_heads": 16}
    config = Gemma2Config(**shape, num_key_value_heads=8)
    with torch.device("cuda"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16, attn_implementation="eager")
    stages, small = (pipeline.ls, pipeline.wx, pipeline.ud), pipeline.ud.engine
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(network, "load_base", return_value=model):
        adapted = get_peft_model(model, LoraConfig(r=8, target_modules="all-linear"))
        save_adapter(adapted, "default", Path(folder), "random")
        adapted.unload()
        large = TransformersEngine(Path(), {stage.adapter: Path(folder) for stage in stages}, EngineOptions())
    score = large.score
    large.score = lambda *request: (score(*request), small.score(*request))[1]
    for stage in stages:
        stage.engine = large


def measure(name: str, folder: str, words: int, large: bool) -> dict[str, float]:
    from loraparse import Pipeline

    pipeline = Pipeline.load("starter", engine="transformers")
    if large:
        enlarge(pipeline)
    if name == "ceiling":
        return {"Tokens/s": ceiling(pipeline, 12 * words)}
    gold = first_words(folder, words)
    run = {"starter": onepass, "table": table, "generate": generate}[name](pipeline, gold)
    run(gold[:1])
    taken, (tokens, steps) = seconds(lambda: run(gold))
    return {
        "seconds": taken,
        "Tokens/s": tokens / taken,
        "Tokens a word": tokens / words,
        "Steps a word": steps / words,
    }
