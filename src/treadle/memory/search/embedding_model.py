"""Download and run all-MiniLM-L6-v2, which turns a text into a vector."""

import functools
import os
import re
import warnings
from pathlib import Path
from typing import Any, TypeAlias

from treadle.errors import Unavailable
from treadle.memory.indexing.index import Progress

_MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"
_MAX_TOKENS = 256
"""The longest text that the model was made for."""
_MAX_INPUT_CHARACTERS = 20_000
_MAX_PREPARED_CHARACTERS = 2_000
_CONNECT_SECONDS = 5
_MAX_THREADS = 4

# Each library reads its settings once, as it is imported.
_QUIET_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "critical",
}
_FRAME_OR_URL = re.compile(r"^[ \t]*at [^\s(]+\(.*|https?://\S+", re.MULTILINE)
_PUNCTUATION_RUN = re.compile(r"([^\w\s])[^\w\s]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

Array: TypeAlias = Any
"""A numpy array. The type checker runs without the extra."""


def prepare_text(text: str) -> str:
    """Return the start of a text without stack frames, URLs and runs of punctuation.

    Those would use up the model's few tokens and say little.
    """
    text = _FRAME_OR_URL.sub(" ", text[:_MAX_INPUT_CHARACTERS].encode(errors="ignore").decode())
    text = _PUNCTUATION_RUN.sub(r"\1", " ".join(text.split()))
    return _CAMEL_CASE_BOUNDARY.sub(" ", text[:_MAX_PREPARED_CHARACTERS])


class EmbeddingModel:
    """The loaded model and its tokenizer."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.set_default_logger_severity(4)
        options = onnxruntime.SessionOptions()
        # One thread for each text: `embed_all` runs several texts in parallel.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / _WEIGHTS), options, ["CPUExecutionProvider"], enable_fallback=False
        )
        tokenizer = tokenizers.Tokenizer.from_file(folder / _TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def known_word_share(self, text: str) -> float:
        """Return the share of letters in words that the model knows: about 0.8 for English."""
        known = total = 0
        for word in re.findall(r"[^\W\d_]+", text.lower()):
            if not word.isascii():
                total += 3 * len(word)  # far surer evidence than an unknown word, often jargon
            elif len(word) > 2:  # nearly every pair of letters is in the vocabulary
                total += len(word)
                known += len(word) * (self._tokenizer.token_to_id(word) is not None)
        return known / max(total, 1)

    def embed(self, text: str) -> Array:
        """Return the text's embedding, a vector of length 1.

        Texts are never batched: quantisation scales a batch as a whole, so a vector would depend on
        its neighbours.
        """
        import numpy

        ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / numpy.linalg.norm(mean)

    def embed_all(self, texts: list[str]) -> list[Array]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
            return list(pool.map(self.embed, texts))


def _unavailable_error(failed: str, error: Exception, hint: str) -> Unavailable:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return Unavailable("model_unavailable", f"The model {_MODEL_NAME} {failed}: {cause}.", hint)


def _cache_folder() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "models--" + _MODEL_NAME.replace("/", "--"))


def _find_downloaded() -> Path | None:
    """Return the model's folder in the Hugging Face cache, if it has been downloaded.

    This follows the cache's documented layout, since importing the client is slow.
    """
    try:
        folder = _cache_folder() / "snapshots" / (_cache_folder() / "refs/main").read_text()
    except (OSError, ValueError):
        return None
    return folder if (folder / _TOKENIZER).exists() and (folder / _WEIGHTS).exists() else None


def _download() -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        with warnings.catch_warnings(action="ignore"):
            # With no network this fails at once, whereas a download would keep retrying.
            get_hf_file_metadata(hf_hub_url(_MODEL_NAME, _WEIGHTS), timeout=_CONNECT_SECONDS)
            hf_hub_download(_MODEL_NAME, _WEIGHTS)
            return Path(hf_hub_download(_MODEL_NAME, _TOKENIZER)).parent
    except Exception as error:  # the client lets its HTTP library's errors through
        hint = (
            f"Recall again when huggingface.co can be reached and {_cache_folder()} can be written."
        )
        raise _unavailable_error("could not be downloaded", error, hint) from error


@functools.cache
def _open_model(folder: Path) -> EmbeddingModel:
    try:
        return EmbeddingModel(folder)
    except ImportError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        hint = f"Delete {_cache_folder()}, and the next recall will download it again."
        raise _unavailable_error("could not be loaded", error, hint) from error


def load_model(progress: Progress) -> EmbeddingModel:
    """Load the model, downloading it on first use, and keep it for the process's life."""
    os.environ.update(_QUIET_ENVIRONMENT)
    try:
        folder = _find_downloaded()
        if folder is None:
            progress("Downloading the model", 0, 1)
            folder = _download()
            progress("Downloading the model", 1, 1)
        return _open_model(folder)
    except ImportError as error:
        raise _unavailable_error("cannot be run", error, "Reinstall treadle[semantic].") from error
