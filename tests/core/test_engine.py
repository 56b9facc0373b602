"""The transformers engine against the plainest use of PEFT."""

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from loraparse.engines.protocol import EngineOptions, Probe, Query, Step
from loraparse.engines.transformers_engine import TransformersEngine
from loraparse.models.folder import ModelFolder


def reference(base, adapter):
    model = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base, attn_implementation="eager"), adapter)
    return lambda ids: model(torch.tensor([list(ids)])).logits[0].detach()


@pytest.mark.parametrize("merge", [True, False])
@pytest.mark.parametrize("style", ["llama", "gemma"])
def test_scores(base, random_model, style, merge):
    adapters = ModelFolder.open(random_model(style)).adapters
    engine = TransformersEngine(base(style), adapters, EngineOptions(dtype="float32", merge=merge, batch_tokens=200))
    random = np.random.default_rng(0)
    queries = [
        Query(random.integers(3, 999, n).tolist(), [Probe([0, n - 1], [7, 5, 900]), Probe([1], [9, 8])])
        for n in (2, 130, 30, 31)
    ]
    for name in ("UD", "LS", "UD"):
        logits = reference(base(style), adapters[name])
        for query, scores in zip(queries, engine.score(name, queries), strict=True):
            for probe, found in zip(query.probes, scores, strict=True):
                expected = logits(query.ids)[probe.positions][:, probe.candidates].log_softmax(1)
                np.testing.assert_allclose(found, expected, atol=1e-3)


def uneven_decoder(seed):
    """Feeds chunks of many lengths, and goes past the tiny Gemma's sliding window."""
    random = np.random.default_rng(seed)
    feed, picks = random.integers(3, 999, 5 + 20 * seed).tolist(), []
    for _ in range(12 + seed):
        pick = yield Step(feed, random.permutation(2300)[: random.choice([2, 40, 2200])].tolist())
        picks.append(pick)
        feed = [pick.token, *random.integers(3, 999, random.integers(8)).tolist()]
    return picks


@pytest.mark.parametrize("style", ["llama", "gemma"])
def test_chunked_decoding_equals_a_full_pass_for_each_step(base, random_model, style):
    adapters = ModelFolder.open(random_model(style)).adapters
    engine = TransformersEngine(base(style), adapters, EngineOptions(dtype="float32"))
    logits = reference(base(style), adapters["WX"])
    for seed, picks in enumerate(engine.decode("WX", [uneven_decoder(seed) for seed in range(4)])):
        decoder, ids = uneven_decoder(seed), []
        for previous, pick in zip([None, *picks], picks, strict=False):
            feed, allowed = decoder.send(previous)
            ids += feed
            probability, column = logits(ids)[-1, allowed].softmax(0).max(0)
            assert pick == (allowed[column], pytest.approx(probability.item(), abs=1e-3))
    assert engine.usage.steps < engine.usage.tokens / 3
