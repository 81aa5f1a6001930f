"""Find a model's files: in a folder, in the hub's cache, or by downloading them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download

FOLDER_VARIABLE = "LESSONRUN_MODELS"
"""Names a folder that stands in for the hub, as `lessonrun download --to` fills it."""

_NEEDED = (
    ("config.json",),
    ("tokenizer.json",),
    ("model.safetensors", "onnx/model.onnx", "model.onnx"),
)
"""For each of the `ModelFiles`, the names that it may have."""


@dataclass(frozen=True)
class ModelFiles:
    config: Path
    tokenizer: Path
    weights: Path


def model_files(model: str, *, download: bool = True) -> ModelFiles:
    """Return the files of a model that is named by its folder, or by its name on the hub.

    Raises `FileNotFoundError`. The network is used only for what is not on disk.
    """
    if Path(model).is_dir() or Path(model).is_absolute():
        return _from_folder(Path(model))
    if stand_in := os.environ.get(FOLDER_VARIABLE):
        try:
            return _from_folder(Path(stand_in, model))
        except FileNotFoundError as error:
            remedy = f"{FOLDER_VARIABLE} must name a folder that `lessonrun download --to` filled"
            raise FileNotFoundError(f"{error}. {remedy}") from error
    try:
        return ModelFiles(*(_from_hub(model, names, offline=True) for names in _NEEDED))
    except FileNotFoundError:
        if not download:
            raise
    return download_model(model)


def download_model(model: str, folder: Path | None = None) -> ModelFiles:
    """Download a model, with a progress bar, into the hub's cache or under `folder`."""
    target = folder / model if folder else None
    return ModelFiles(*(_from_hub(model, names, target) for names in _NEEDED))


def _from_folder(folder: Path) -> ModelFiles:
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    return ModelFiles(*(_in_folder(folder, names) for names in _NEEDED))


def _in_folder(folder: Path, names: Sequence[str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"the folder {folder} has no {names[0]}")


def _from_hub(
    model: str, names: Sequence[str], target: Path | None = None, *, offline: bool = False
) -> Path:
    failures = []
    for name in names:
        try:
            return Path(hf_hub_download(model, name, local_dir=target, local_files_only=offline))
        except Exception as error:  # The hub's errors come from several HTTP libraries.
            failures.append(str(error).strip().partition("\n")[0].rstrip("."))
    raise FileNotFoundError(
        f"it is no folder, and the hub gave no {names[0]} ({failures[0]}). "
        "Check its spelling: a name on the hub is PUBLISHER/MODEL"
    )
