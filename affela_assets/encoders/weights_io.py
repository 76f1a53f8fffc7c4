"""Networks from and to files of weights. No file can run code: a `.ckpt` may hold only tensors."""

import pickle
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from affela_assets.core.errors import InputError
from affela_assets.encoders.deep_ela import DeepEla
from affela_assets.encoders.folders import Model
from affela_assets.encoders.shapes import DeepElaShape
from affela_assets.encoders.transopt import TransOpt


def load_network(model: Model, device: str) -> Any:
    """The network in evaluation mode, once the file is seen to fit it."""
    with torch.device("meta"):  # Sizes that the file will not match allocate nothing.
        shape = model.shape
        network = DeepEla(shape) if isinstance(shape, DeepElaShape) else TransOpt(shape)
    expected, state = network.state_dict(), _read(model)
    if faults := _misfits(expected, state):
        more = f"; and {len(faults) - 3} more" if len(faults) > 3 else ""
        raise InputError(f"{model} does not fit its hparams.yaml: {'; '.join(faults[:3])}{more}")
    cast = {key: state[key].to(expected[key].dtype, copy=True) for key in expected}
    network.load_state_dict(cast, assign=True)
    return network.to(device).eval().requires_grad_(False)


def _read(model: Model) -> Mapping[str, Tensor]:
    path = model.weights
    if isinstance(path, bytes):
        return safetensors.torch.load(path)
    try:
        if path.suffix == ".safetensors":
            return safetensors.torch.load(path.read_bytes())
        state = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        # torch's own message advises loading the file unsafely.
        raise InputError(f"{path} is damaged, or holds more than plain weights") from None
    except Exception as error:  # A damaged file fails in many ways.
        raise InputError(f"cannot read weights from {path}: {error}") from None
    if isinstance(state, Mapping):
        state = state.get("state_dict", state)
    if not isinstance(state, Mapping) or not all(isinstance(t, Tensor) for t in state.values()):
        raise InputError(f"{path} is not a state dict: a mapping from names to tensors")
    return state


def _misfits(expected: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> list[str]:
    faults = []
    for key, tensor in expected.items():
        if key not in state:
            faults.append(f"{key} is missing")
        elif state[key].shape != tensor.shape:
            faults.append(f"{key} is {list(state[key].shape)}, not {list(tensor.shape)}")
        elif not state[key].isfinite().all():
            faults.append(f"{key} is not finite")
    return faults + [f"{key} is not expected" for key in state if key not in expected]


def to_bytes(network: nn.Module) -> bytes:
    """The content of a `.safetensors` file."""
    return safetensors.torch.save({key: t.cpu() for key, t in network.state_dict().items()})
