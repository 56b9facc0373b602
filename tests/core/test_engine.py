"""The transformers engine against the plainest use of PEFT."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from peft import PeftModel
from transformers import AutoConfig, AutoModelForCausalLM

from loraparse.engines.batching import by_length
from loraparse.engines.packed import PACKABLE
from loraparse.engines.protocol import EngineOptions, Probe, Query, Step
from loraparse.engines.transformers_engine import TransformersEngine
from loraparse.models.folder import ModelFolder
from loraparse.networks import switching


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
    for _ in range(12 + 7 * seed % 5):
        pick = yield Step(feed, random.permutation(2300)[: random.choice([2, 40, 2200])].tolist())
        picks.append(pick)
        feed = [pick.token, *random.integers(3, 999, random.integers(8)).tolist()]
    return picks


def assert_decodes_as_full_passes(engine, adapter, logits):
    for seed, picks in enumerate(engine.decode(adapter, [uneven_decoder(seed) for seed in range(5)])):
        decoder, ids = uneven_decoder(seed), []
        for previous, pick in zip([None, *picks], picks, strict=False):
            feed, allowed = decoder.send(previous)
            ids += feed
            probability, column = logits(ids)[-1, allowed].softmax(0).max(0)
            assert pick == (allowed[column], pytest.approx(probability.item(), abs=1e-3))


@pytest.mark.parametrize("style", ["llama", "gemma"])
def test_chunked_decoding_equals_a_full_pass_for_each_step(base, random_model, style):
    adapters = ModelFolder.open(random_model(style)).adapters
    engine = TransformersEngine(base(style), adapters, EngineOptions(dtype="float32"))
    assert_decodes_as_full_passes(engine, "WX", reference(base(style), adapters["WX"]))
    assert engine.usage.steps < engine.usage.tokens / 3


@pytest.mark.parametrize("architecture", [*sorted(PACKABLE), "gpt2", "gpt_neox", "phi3"])
def test_decoding_on_other_architectures(tmp_path, architecture):
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": 2300, "pad_token_id": 0}
    shape |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2}
    if architecture in ("gemma2", "gemma3_text", "mistral", "phi3", "qwen2", "qwen3"):
        shape |= {"sliding_window": 48, "use_sliding_window": True, "max_window_layers": 1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, **shape)
    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    model.save_pretrained(tmp_path)
    engine = TransformersEngine(tmp_path, {}, EngineOptions(dtype="float32"))
    assert_decodes_as_full_passes(engine, None, lambda ids: model(torch.tensor([ids])).logits[0].detach())


@given(st.lists(st.integers(1, 300), max_size=60), st.integers(1, 1000))
def test_batches_keep_to_the_budget_and_waste_little(lengths, budget):
    batches = list(by_length(lengths, budget, trim=True))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        size, used = lengths[batch[0]] * len(batch), sum(lengths[index] for index in batch)
        assert lengths[batch[0]] == max(lengths[index] for index in batch)
        assert size <= budget or len(batch) == 1
        assert size - used <= budget / 4 + 0.05 * size


@pytest.mark.parametrize(("width", "copies"), [(2, True), (4, False)])
def test_a_cpu_keeps_merged_copies_of_the_starter_only_in_bfloat16(monkeypatch, width, copies):
    monkeypatch.setattr(switching, "device_memory", lambda _: 64e9)
    assert switching.copies_fit(3 * 135_000_000 * width, torch.device("cpu")) is copies
    assert switching.copies_fit(3 * 135_000_000 * width, torch.device("cuda"))
