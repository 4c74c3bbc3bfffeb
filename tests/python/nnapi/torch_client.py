"""Runs a network eagerly and through PyTorch's NNAPI backend, and saves both results.

torch_client.py LIBRARY RESULTS.npz. It runs under the Python that has PyTorch.
"""

import ctypes
import itertools
import sys

import numpy as np
import torch
from torch import nn
from torch.ao import quantization
from torch.backends._nnapi.prepare import convert_model_to_nnapi


class Network(nn.Module):
    """A stem, an inverted residual block, pooling and a head."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3, 2, 1), nn.ReLU())
        self.block = nn.Sequential(
            *[nn.Conv2d(16, 48, 1), nn.ReLU()],
            *[nn.Conv2d(48, 48, 3, 1, 1, groups=48), nn.ReLU()],
            nn.Conv2d(48, 16, 1),
        )
        self.residual = nn.quantized.FloatFunctional()
        self.head = nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(16, 10, (3, 2)))

    def forward(self, image):
        x = self.stem(image)
        return self.head(self.residual.add(x, self.block(x)))


def quantise(network, image):
    """The quantised network, and the image as its input."""
    torch.backends.quantized.engine = "qnnpack"
    pairs = [["stem.0", "stem.1"], ["block.0", "block.1"], ["block.2", "block.3"]]
    wrapped = quantization.QuantWrapper(quantization.fuse_modules(network, pairs))
    wrapped.qconfig = quantization.get_default_qconfig("qnnpack")
    quantization.prepare(wrapped, inplace=True)(image)
    wrapped = quantization.convert(wrapped)
    return wrapped.module, wrapped.quant(image)


def main(library, destination):
    ctypes.CDLL(library)
    results = {}
    for kind, layout in itertools.product(["float", "quantised"], ["NCHW", "NHWC"]):
        torch.manual_seed(1)
        network, image = Network().eval(), torch.randn(2, 3, 45, 38)
        if kind == "quantised":
            network, image = quantise(network, image)
        if layout == "NHWC":
            image = image.contiguous(memory_format=torch.channels_last)
            image.nnapi_nhwc = True
        converted = convert_model_to_nnapi(torch.jit.trace(network, image), [image])
        both = [network(image), converted(image)]
        results[f"{kind} {layout}"] = [
            (y.int_repr() if y.is_quantized else y).numpy() for y in both
        ]
    np.savez(destination, **results)


if __name__ == "__main__":
    with torch.no_grad():
        main(*sys.argv[1:])
