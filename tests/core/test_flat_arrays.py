"""Batches as flat arrays give what one item at a time gives."""

import hashlib
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from loraparse import LoraparseError
from loraparse.corpus.cache import cached, keep_recent
from loraparse.corpus.text import split_pieces
from loraparse.corpus.trees import best_tree
from loraparse.engines import embeddings
from loraparse.formats.heads.arrays import FlatInputs, FlatOutputs
from loraparse.formats.heads.hashing import piece_rows
from loraparse.formats.heads.ls import doubtful_spans
from loraparse.formats.heads.subwords import Subwords
from loraparse.formats.heads.tree_decoding import best_heads
from loraparse.models.integrity import check_weights
from loraparse.networks.shapes import IMPOSSIBLE


@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(0, 1000))
def test_the_best_heads_are_each_sentences_best_tree(counts, seed):
    matrices = [np.random.default_rng([seed, i]).normal(size=(n, n + 1)).astype("f") for i, n in enumerate(counts)]
    outputs = FlatOutputs.unpadded([{"arcs": each[None]} for each in matrices], [np.array([n]) for n in counts])
    assert outputs["arcs"].min() >= IMPOSSIBLE
    assert outputs.by_item(best_heads(outputs["arcs"], outputs).tolist()) == [best_tree(each) for each in matrices]


@given(st.lists(st.text("ab. 雨Z", min_size=1, max_size=40).filter(str.strip), min_size=1, max_size=4))
def test_a_padded_row_is_the_item_alone(base, texts):
    tokenizer = Subwords(base("encoder"))

    def padded(texts):
        pieces = list(map(split_pieces, texts))
        tokens = tokenizer.tokenize_pieces(pieces)
        return FlatInputs(tokenizer, tokens, piece_rows("LS", pieces, tokens), [0] * len(texts)).padded()

    together = padded(texts)
    for row, text in enumerate(texts):
        for name, (alone,) in padded([text]).items():
            found = np.atleast_1d(together[name][row])
            assert np.array_equal(found[: np.size(alone, 0) if alone.ndim else 1], np.atleast_1d(alone))
            assert not found[len(np.atleast_1d(alone)) :].any()


@given(st.lists(st.sampled_from([-9.0] * 12 + [9.0, 1.0, -1.0]), max_size=90))
def test_each_doubtful_position_is_in_one_span(odds):
    covered = [place for span in doubtful_spans(np.array(odds)) for place in span]
    doubtful = {place for place, each in enumerate(odds) if abs(each) < 2}
    assert covered == sorted(set(covered))
    assert doubtful <= set(covered)
    assert all(min(abs(place - each) for each in doubtful) <= 14 for place in covered)


def test_kept_embedding_rows_are_right_beyond_their_bound(tmp_path, monkeypatch):
    table = np.random.default_rng(0).normal(size=(50, 4)).astype("f")
    save_file({"other": table[:3], "table": table}, tmp_path / "model.safetensors")
    monkeypatch.setattr(embeddings, "_KEPT_BYTES", 10 * table[0].nbytes)
    stored, random = embeddings.StoredEmbeddings(tmp_path / "model.safetensors", "table"), np.random.default_rng(1)
    for width in (2, 3, 3, 1, 12, 2, 3):
        ids = random.integers(50, size=(2, width))
        assert np.array_equal(stored.rows(ids), table[ids])


def test_old_exports_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("LORAPARSE_CACHE", str(tmp_path))
    for age, name in enumerate("abcad"):
        with cached(f"onnx/{name}", lambda folder: (folder / "graph").touch()) as folder:
            keep_recent(folder, 3)
            os.utime(folder, (age, age))
    assert sorted(path.name for path in (tmp_path / "onnx").iterdir() if path.is_dir()) == ["a", "c", "d"]


def test_damaged_base_weights_are_refused_also_after_a_first_check(tmp_path):
    blob = tmp_path / "blobs" / hashlib.sha256(b"weights").hexdigest()
    blob.parent.mkdir()
    blob.write_bytes(b"weights")
    (tmp_path / "model.safetensors").symlink_to(blob)
    check_weights(tmp_path)
    blob.write_bytes(b"weighte")
    os.utime(blob, (5, 5))
    with pytest.raises(LoraparseError, match=r"model\.safetensors is damaged"):
        check_weights(tmp_path)
