"""Runs the tuned stem of examples/torch on a GPU, and prints what test_module_gpu.py checks."""

import copy
import importlib
import json
from typing import Any

import torch
from problem_timing import relative_error, takes_winner


def on_own_stream(model: Any, images: Any) -> Any:
    """The input is ready late, so a winner on any other stream would read zeros."""
    late, stream = torch.zeros_like(images), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(200_000_000)
        result = model(late.copy_(images))
    stream.synchronize()
    return result


def from_graph(model: Any, images: Any) -> Any:
    late, graph = torch.zeros_like(images), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = model(late)
    late.copy_(images)
    graph.replay()
    return result.clone()


def main() -> None:
    torch.set_grad_enabled(False)
    source = importlib.import_module("stem")
    original = source.Stem(*source.get_init_inputs()).cuda().eval()
    tuned = importlib.import_module("kf_stem").Stem(*source.get_init_inputs()).cuda().eval()
    tuned.load_state_dict(original.state_dict())
    images = source.get_inputs()[0].cuda()
    want = copy.deepcopy(original).double()(images.double())
    last = images.contiguous(memory_format=torch.channels_last)
    errors = {
        "plain": relative_error(tuned(images), want),
        "stream": relative_error(on_own_stream(tuned, images), want),
        "graph": relative_error(from_graph(tuned, images), want),
        "compiled": relative_error(torch.compile(tuned, fullgraph=True)(images), want),
        "other size": relative_error(tuned(images[:3]), want[:3]),
        "other layout": relative_error(tuned(last), want),
    }
    report = {
        "errors": errors,
        "served": [takes_winner(tuned, [x]) for x in (images, images[:3], last)],
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
