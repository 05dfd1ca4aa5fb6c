"""Downloading one file of a model from the Hugging Face Hub, and saying why if that fails."""

import errno
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import huggingface_hub as hub
from huggingface_hub import constants, errors

from indexer.disk import cache_folder
from indexer.errors import ModelError, SamesenseError, UnavailableError

_LISTING = "the list of files"
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)


def download(repository: str, revision: str, name: str) -> Path:
    """The file's place in the hub client's cache."""
    try:
        if not hub.try_to_load_from_cache(repository, name, revision=revision):
            # One attempt, since the download would go on retrying with no network. A server that
            # answers, even with an error, is worth its retries.
            with suppress(errors.HfHubHTTPError):
                hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision))
        return Path(hub.hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub client's errors share no narrower base
        raise _explained(error, repository, revision, name) from error


def look_up(repository: str, revision: str) -> tuple[str, list[str]]:
    """The commit that a branch or tag stands for now, and the names of its files."""
    try:
        found = hub.model_info(repository, revision=revision, timeout=30)
    except Exception as error:
        raise _explained(error, repository, revision, _LISTING) from error
    return str(found.sha), [file.rfilename for file in found.siblings or ()]


def _failed_host(error: BaseException) -> str | None:
    """Only the host, since the rest of a redirect's address is signed. Xet's errors are texts."""
    request = None
    with suppress(AttributeError, RuntimeError):  # httpx raises the latter if it has none
        request = getattr(error, "request", None) or error.response.request  # type: ignore[attr-defined]
    found = re.search(
        r"https?://(?:[^/\s]*@)?([\w.:\[\]-]+)", str(request.url if request else error)
    )
    return found[1] if found else None


def _explained(error: BaseException, repository: str, revision: str, name: str) -> SamesenseError:
    def failure(cause: str, remedy: str) -> UnavailableError:
        copy = f"copy {cache_folder()} from a machine that has run: samesense download"
        return UnavailableError(
            f"Could not download {name} of the encoder {repository}: {cause}. {remedy}, or "
            + ("give the encoder's folder." if name == _LISTING else copy)
        )

    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or error
    host = urlsplit(constants.ENDPOINT).netloc.rpartition("@")[2]
    status = getattr(getattr(error, "response", None), "status_code", None)
    if constants.HF_HUB_OFFLINE:
        return failure(
            "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids it", "Unset that for one run"
        )
    if isinstance(error, errors.HFValidationError):
        return ModelError(f"'{repository}' cannot name an encoder. Give one such as owner/model.")
    if isinstance(error, errors.GatedRepoError):
        return failure("its owner restricts access", f"Ask for access at {host} and set HF_TOKEN")
    if isinstance(error, errors.RepositoryNotFoundError):
        return ModelError(
            f"{host} has no encoder called {repository}. Check the name. If it is private, set "
            "HF_TOKEN."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return ModelError(f"The encoder {repository} has no revision {revision}. Give another.")
    if isinstance(error, errors.EntryNotFoundError) and status:
        return ModelError(
            f"The encoder {repository} has no {name}. Choose one that has config.json, "
            "model.safetensors and tokenizer.json."
        )
    other = _failed_host(error)
    if other != host and other and "certificate" not in str(error).lower():
        fault = f"answered with status {status}" if status else "cannot be reached"
        return failure(
            f"{host} keeps that file on {other}, which {fault}",
            "Let any firewall or proxy pass that host and the others under hf.co, try again",
        )
    if status:
        is_passing = status == 429 or status >= 500
        remedy = "Try again later" if is_passing else "Check HF_TOKEN, HF_ENDPOINT and any proxy"
        return failure(f"{host} answered with status {status}", remedy)
    if isinstance(error, OSError) and (error.filename or error.errno in _DISK_FAULTS):
        cause = f"{constants.HF_HUB_CACHE} cannot be written ({error.strerror})"
        return failure(cause, "Make room, set HF_HOME to another folder")
    if "certificate" in str(error).lower():
        cause = f"the certificate of {other or host} is not trusted"
        return failure(cause, "Behind a proxy, set SSL_CERT_FILE to its certificate")
    cause = f"{host} cannot be reached ({type(error).__name__})"
    return failure(f"{cause}, and the first use needs the network", "Connect and try again")
