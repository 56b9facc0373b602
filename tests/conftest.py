import logging
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import support
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the models are tiny, and more threads only wait for each other
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Exported networks are kept apart from the user's. LORAPARSE_TEST_CACHE names a folder that keeps them."""
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # the workers share one export of the default
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LORAPARSE_CACHE", os.environ.get("LORAPARSE_TEST_CACHE") or str(run / "cache"))
        yield


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """Gives a tiny random base model's folder, for the style `llama`, `gemma` or `encoder`."""
    return cache(lambda style: support.make_base(tmp_path_factory.mktemp(style), style))


@pytest.fixture(scope="session")
def random_model(tmp_path_factory, base):
    """Gives a model folder with random adapters, and limits so low that short texts meet them."""

    @cache
    def make(style="llama", format_name="onepass"):
        limits = {"passage_tokens": 48, "sentence_tokens": 48, "sentence_words": 12}
        recipe = support.tiny_recipe(base(style), format_name, limits=limits)
        if style == "encoder":  # the default model's shape, in which each task reads to another depth
            recipe = recipe.changed({"adapters": support.SHALLOW})
        return support.make_random_model(tmp_path_factory.mktemp("model"), recipe)

    return make


@pytest.fixture(scope="session")
def random_pipeline(random_model):
    from loraparse import Pipeline

    return cache(lambda *kind: Pipeline.load(random_model(*kind), engine="transformers", dtype="float32"))


@pytest.fixture(scope="session")
def starter():
    from loraparse import Pipeline

    return Pipeline.load("starter", engine="transformers")


@pytest.fixture(scope="session")
def default():
    from loraparse import Pipeline

    return Pipeline.load()


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("LORAPARSE_CORPORA"):
        pytest.skip("LORAPARSE_CORPORA is not set")
    return Path(os.environ["LORAPARSE_CORPORA"])


@pytest.fixture(autouse=True)
def _restore_logging():
    """The command line takes over the package's logger."""
    yield
    logger = logging.getLogger("loraparse")
    logger.handlers, logger.propagate = [], True


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""
    from loraparse.cli import main

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return call
