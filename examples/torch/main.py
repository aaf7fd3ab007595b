"""Runs each layer beside its drop-in replacement. First run `kforge --lib` in this folder."""

import importlib
import sys
from pathlib import Path

import torch
from torch.utils.benchmark import Timer

HERE = Path(__file__).resolve().parent
LAYERS = {"stem": "Stem", "volume_norm": "VolumeNorm", "probabilities": "Probabilities"}


def milliseconds(layer: torch.nn.Module, inputs: list[torch.Tensor]) -> float:
    names = {"layer": layer, "inputs": inputs}
    timer = Timer("layer(*inputs)", globals=names, num_threads=torch.get_num_threads())
    return float(timer.blocked_autorange().median) * 1e3


def compare(name: str, device: str) -> None:
    source = importlib.import_module(name)
    settings: list[object] = getattr(source, "get_init_inputs", list)()
    original = getattr(source, LAYERS[name])(*settings).to(device).eval()
    tuned = getattr(importlib.import_module("kf_" + name), LAYERS[name])(*settings)
    tuned.load_state_dict(original.state_dict())
    tuned.to(device).eval()

    inputs = [tensor.to(device) for tensor in source.get_inputs()]
    want = original(*inputs)
    error = float((tuned(*inputs) - want).norm() / want.norm())
    before, after = milliseconds(original, inputs), milliseconds(tuned, inputs)
    print(f"{name}: {before:.3f} ms, tuned {after:.3f} ms, relative error {error:.1e}")


if __name__ == "__main__":
    sys.path += [str(HERE / "layers"), str(HERE / "build/kforge")]
    with torch.no_grad():
        for layer_name in sys.argv[1:] or LAYERS:
            compare(layer_name, "cuda" if torch.cuda.is_available() else "cpu")
