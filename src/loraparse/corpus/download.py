"""Finding treebanks by name: in the user's folder, in the cache, or on GitHub."""

import os
import re
import shutil
import tarfile
import tempfile
import zlib
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError
from urllib.request import urlopen

from tqdm.auto import tqdm

from loraparse.corpus.cache import cache_folder
from loraparse.corpus.texts import COLLECTIONS
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError, NotAtHandError

DEFAULT_RELEASE = "2.17"
_HOST = "https://github.com/UniversalDependencies"
_NAME = re.compile(r"(?:UD_)?([A-Z][A-Za-z_]*-[A-Z][A-Za-z0-9_]*)")
_TEXT_HOST = "https://raw.githubusercontent.com"
_TEXT_NAME = re.compile(rf"({'|'.join(COLLECTIONS)})/[a-z]{{3}}(-[A-Za-z]+)?")
_KEPT = re.compile(r"[\w.-]+\.conllu|LICENSE\.txt|README\.(md|txt)")


def find_treebank(name: str, release: str = DEFAULT_RELEASE, data: Path | None = None, *, download: bool) -> Treebank:
    """The treebank at a path, or the one of that name in the folder `data` or else in the cache."""
    if _TEXT_NAME.fullmatch(name) and not Path(name).exists():
        return _find_text(name, data, download)
    named = _NAME.fullmatch(name)
    if Path(name).expanduser().exists() or not named:
        return Treebank.at(Path(name).expanduser())
    if data and not data.is_dir():
        raise LoraparseError(f"The data folder {data} does not exist.")
    folder = f"UD_{named[1]}"
    if data and (data / folder).is_dir():
        return Treebank.at(data / folder)
    if download or _place(folder, release).is_dir():
        return Treebank.at(download_treebank(folder, release))
    raise NotAtHandError(f"{folder} is not at hand. Run `loraparse download {folder}`, or name its parent with --data.")


def _find_text(name: str, data: Path | None, download: bool) -> Treebank:
    """A collection's sentences may lie in the data folder, or in a folder `text` beside it."""
    folders = [*([data, data.absolute().parent / "text"] if data else []), cache_folder() / "text"]
    if found := next((path for folder in folders if (path := folder / f"{name}.txt").is_file()), None):
        return Treebank.at(found)
    if not download:
        raise NotAtHandError(f"{name} is not at hand. Run `loraparse download {name}`.")
    return Treebank.at(_download_text(name))


def _download_text(name: str) -> Path:
    place = cache_folder() / "text" / f"{name}.txt"
    collection, code = COLLECTIONS[place.parent.name], place.stem
    path = collection.english_path if code == "eng" else collection.path.format(code=code)
    url = f"{os.environ.get('LORAPARSE_TEXT_MIRROR', _TEXT_HOST).rstrip('/')}/{path}"
    if not place.is_file():
        place.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=place.parent) as scratch:
            try:
                _fetch(url, Path(scratch, place.name), name)
            except (OSError, HTTPException) as error:
                raise LoraparseError(
                    f"Cannot download {name} from {url}: {error}. Check the name, or try again."
                ) from None
            Path(scratch, place.name).replace(place)
    return place


def _place(folder: str, release: str) -> Path:
    if not re.fullmatch(r"r?\d+\.\d+", release):
        raise LoraparseError(f"{release!r} is not a UD release. Give one like {DEFAULT_RELEASE}.")
    return cache_folder() / "treebanks" / f"r{release.removeprefix('r')}" / folder


def download_treebank(name: str, release: str = DEFAULT_RELEASE) -> Path:
    """The treebank's folder in the cache. It appears there whole or not at all."""
    if _TEXT_NAME.fullmatch(name):
        return _download_text(name)
    if not (named := _NAME.fullmatch(name)):
        raise LoraparseError(f"{name!r} is not a treebank's name. Give one like UD_English-EWT.")
    place = _place(f"UD_{named[1]}", release)
    if place.is_dir():
        return place
    host = os.environ.get("LORAPARSE_UD_MIRROR", _HOST).rstrip("/")
    url = f"{host}/{place.name}/archive/refs/tags/{place.parent.name}.tar.gz"
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=place.parent) as scratch:
        try:
            _fetch(url, Path(scratch, "archive"), place.name)
            _unpack(Path(scratch, "archive"), Path(scratch, place.name))
        except (OSError, HTTPException, EOFError, tarfile.TarError, zlib.error) as error:
            if isinstance(error, HTTPError) and error.code == 404:
                remedy = "Check the name and the release at https://universaldependencies.org."
            else:
                remedy = "Try again, or name a folder that holds the treebank with --data."
            raise LoraparseError(f"Cannot download {place.name} from {url}: {error}. {remedy}") from None
        if not any(Path(scratch, place.name).glob("*.conllu")):
            raise LoraparseError(f"{url} holds no CoNLL-U file. The treebank may not be part of that release.")
        try:
            Path(scratch, place.name).rename(place)
        except OSError:
            if not place.is_dir():  # otherwise another process got there first
                raise
    return place


def _fetch(url: str, target: Path, label: str) -> None:
    with urlopen(url, timeout=60) as response, target.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm.wrapattr(file, "write", total=size, desc=label, disable=None) as counted:
            shutil.copyfileobj(response, counted)
        if size and file.tell() != size:
            raise OSError(f"the connection closed after {file.tell()} of {size} bytes")


def _unpack(archive: Path, folder: Path) -> None:
    """Copy out the data, licence and README that lie at the top of the archive's one folder."""
    folder.mkdir()
    with tarfile.open(archive, "r:gz") as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            wanted = member.isfile() and len(path.parts) == 2 and _KEPT.fullmatch(path.name)
            if wanted and (content := tar.extractfile(member)):
                with (folder / path.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
