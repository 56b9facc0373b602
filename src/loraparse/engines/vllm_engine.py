"""The vLLM engine, which is the fastest on GPUs. It uses only the public API that vLLM 0.32 and 0.36 share.

`score` reads the likeliest tokens at each position of the prompt. `decode` lets the model write freely and then checks
the answer against the constraints: a conforming one is what constrained greedy decoding would have given.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np

from loraparse.engines.protocol import Decoder, Engine, EngineOptions, Pick, Query, Scores, T, Usage
from loraparse.engines.rows import Row
from loraparse.engines.vllm_launch import MOST_NAMED, launch

_TOP = 20
_FREE_TRIES = 4  # after this many constraint violations, an answer is decoded one choice at a time
_MOST_ALLOWED = 1024  # in one request
_UNLISTED = 5.0  # a candidate outside the likeliest tokens is put this many nats below the last of them

_Top: TypeAlias = dict[int, float]
"""Some tokens' log-probabilities, over the whole vocabulary."""


def _top(logprobs: Any, position: int) -> _Top:
    return {token: entry.logprob for token, entry in logprobs[position].items()}


def _likeliest(logprobs: Any, position: int) -> _Top:
    """The top tokens at a position. vLLM also lists the prompt's own token, which is dropped if it is not one."""
    return dict(sorted(_top(logprobs, position).items(), key=lambda entry: -entry[1])[:_TOP])


def _best(found: _Top, allowed: Sequence[int]) -> Pick | None:
    """The best allowed token. The probability counts only the tokens that are listed."""
    scores = {token: found[token] for token in found.keys() & allowed}
    if not scores:
        return None
    token = max(scores, key=scores.__getitem__)
    return Pick(token, 1 / sum(math.exp(score - scores[token]) for score in scores.values()))


class VllmEngine(Engine):
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        self._llm, self._context, self.on_gpu = launch(base, adapters, options)
        from vllm.lora.request import LoRARequest

        self._adapters = {name: LoRARequest(name, n, str(path)) for n, (name, path) in enumerate(adapters.items(), 1)}
        self._lock = threading.Lock()
        self.usage = Usage()
        self.violations = 0
        """How often a free answer broke the constraints."""

    def close(self) -> None:
        self._llm.llm_engine.engine_core.shutdown()

    def _run(self, adapter: str | None, requests: Sequence[tuple[Sequence[int], dict[str, Any]]]) -> list[Any]:
        from vllm import SamplingParams

        if not requests:
            return []
        usual = {"temperature": 0, "max_tokens": 1, "detokenize": False, "flat_logprobs": True}
        # Only a runaway answer outgrows the context. Its start is then cut off.
        prompts = [{"prompt_token_ids": list(ids[1 - self._context :])} for ids, _ in requests]
        with self._lock:
            results: list[Any] = self._llm.generate(
                prompts,
                [SamplingParams(**usual | settings) for _, settings in requests],
                lora_request=self._adapters[adapter] if adapter else None,
                use_tqdm=False,
            )
        for result in results:
            written = len(result.outputs[0].token_ids)
            self.usage.tokens += len(result.prompt_token_ids) - (result.num_cached_tokens or 0) + written - 1
            self.usage.steps += written
        return results

    def _ask(self, adapter: str | None, questions: Sequence[tuple[Sequence[int], Sequence[int]]]) -> list[_Top]:
        """The log-probabilities of each prefix's candidate tokens. For a very long list, only each chunk's best."""
        requests, owners = [], []
        for index, (ids, candidates) in enumerate(questions):
            named = len(candidates) <= 2 * _MOST_ALLOWED
            size = MOST_NAMED if named else _MOST_ALLOWED
            for start in range(0, len(candidates), size):
                chunk = [int(token) for token in candidates[start : start + size]]
                requests.append(
                    (ids, {"logprob_token_ids": chunk} if named else {"allowed_token_ids": chunk, "logprobs": 0})
                )
                owners.append(index)
        answers: list[_Top] = [{} for _ in questions]
        for index, result in zip(owners, self._run(adapter, requests), strict=True):
            answers[index] |= _top(result.outputs[0].logprobs, 0)
        return answers

    def score(self, adapter: str | None, queries: Sequence[Query]) -> list[list[Scores]]:
        # Entry i of the prompt's log-probabilities is about token i, so one more token gives the last position's.
        results = self._run(adapter, [([*query.ids, 0], {"prompt_logprobs": _TOP}) for query in queries])
        scores: list[list[Scores]] = []
        questions, unanswered = [], []
        for query, result in zip(queries, results, strict=True):
            scores.append([])
            for positions, candidates in query.probes:
                columns = {token: column for column, token in enumerate(candidates)}
                scores[-1].append(np.zeros((len(positions), len(candidates)), dtype=np.float32))
                for position, row in zip(positions, scores[-1][-1], strict=True):
                    found = _likeliest(result.prompt_logprobs, position + 1)
                    if columns.keys().isdisjoint(found) and len(columns) > 1:
                        questions.append((query.ids[: position + 1], candidates))
                        unanswered.append((row, columns))
                    else:
                        _fill(row, columns, found)
        for (row, columns), found in zip(unanswered, self._ask(adapter, questions), strict=True):
            _fill(row, columns, found)
        return scores

    def decode(self, adapter: str | None, decoders: Sequence[Decoder[T]], answers: Sequence[int] = ()) -> list[T]:
        rows = [Row(decoder) for decoder in decoders]
        # Allow twice the expected length, or else four times the prompt. A longer answer just takes another try.
        ends = {row: len(row.ids) + (2 * answers[n] if answers else 4 * len(row.ids)) for n, row in enumerate(rows)}
        tries = 0
        while waiting := [row for row in rows if not row.finished]:
            if tries < _FREE_TRIES:
                requests = [
                    (row.ids, {"max_tokens": max(64, ends[row] - len(row.ids)), "logprobs": _TOP}) for row in waiting
                ]
            else:
                requests = [(row.ids, {"logprobs": _TOP}) for row in waiting]
            results = self._run(adapter, requests)
            stuck = [
                row for row, result in zip(waiting, results, strict=True) if not self._follow(row, result.outputs[0])
            ]
            for row, found in zip(stuck, self._ask(adapter, [(row.ids, row.allowed) for row in stuck]), strict=True):
                row.advance(_best(found, row.allowed))
            tries += 1
        return [cast(T, row.result) for row in rows]

    def _follow(self, row: Row[T], answer: Any) -> bool:
        """Take the free answer as far as it conforms, and the best allowed token at the first choice that does not.

        Returns false if that choice cannot be made yet, because no allowed token is among the likeliest.
        """
        start, written = len(row.ids), list(answer.token_ids)
        while not row.finished and (position := len(row.ids) - start) < len(written):
            pick = _best(_top(answer.logprobs, position), row.allowed)
            if pick is None:
                self.violations += 1
                return False
            row.advance(pick)
            taken = row.ids[start + position : start + len(written)]
            if taken != written[position : position + len(taken)]:
                self.violations += 1
                break
        return True


def _fill(row: Scores, columns: Mapping[int, int], found: _Top) -> None:
    row[:] = min(found.values()) - _UNLISTED
    for token in found.keys() & columns.keys():
        row[columns[token]] = found[token]
    row -= np.logaddexp.reduce(row)
