"""The architectures. `small` keeps each kind of layer, but is quick to make and to run."""

from collections.abc import Callable, Iterator, Sequence

from bench.builder import options
from bench.families.layers import RELU, RELU6, VALID, Network
from bench.families.trace import Tensor, ints

Architecture = Callable[[Network, bool], list[Tensor]]
# Expansion, window, channels, stride and repeats.
Stages = Sequence[tuple[int, int, int, int, int]]
# Trained residual branches are weaker than their shortcuts, which keeps errors from growing.
BRANCH_GAIN = 0.4


def picture(net: Network, size: int, small: bool, batch: int = 1) -> Tensor:
    size = 64 if small else size
    return net.input(batch, size, size, 3)


def blocks(stages: Stages, small: bool) -> Iterator[tuple[int, int, int, int]]:
    """Only the first block of a stage has its stride."""
    for expansion, size, channels, stride, repeats in stages:
        for position in range(min(repeats, 2) if small else repeats):
            yield expansion, size, channels, 1 if position else stride


def project(net: Network, x: Tensor, shortcut: Tensor, channels: int) -> Tensor:
    """The end of an inverted residual block."""
    if shortcut.shape != (*x.shape[:-1], channels):
        return net.conv(x, channels)
    return net.add(net.conv(x, channels, gain=BRANCH_GAIN), shortcut)


def classify(net: Network, x: Tensor, classes: int = 1000) -> list[Tensor]:
    return [net.dense(net.mean(x, *range(1, len(x.shape) - 1)), classes)]


def efficientnet_b0(net: Network, small: bool) -> list[Tensor]:
    stages = [(1, 3, 16, 1, 1), (6, 3, 24, 2, 2), (6, 5, 40, 2, 2), (6, 3, 80, 2, 3)]
    stages += [(6, 5, 112, 1, 3), (6, 5, 192, 2, 4), (6, 3, 320, 1, 1)]
    x = net.pad_image(picture(net, 224, small), 0, 1)
    x = net.silu(net.conv(x, 32, 3, 2, padding=VALID))
    for expansion, size, channels, stride in blocks(stages, small):
        y = net.silu(net.conv(x, expansion * x.channels)) if expansion > 1 else x
        if stride == 1:
            y = net.depthwise(y, size)
        else:
            y = net.pad_image(y, size // 2 - 1, size // 2)
            y = net.depthwise(y, size, stride, padding=VALID)
        x = project(net, net.squeeze_and_excite(net.silu(y), x.channels // 4), x, channels)
    return classify(net, net.silu(net.conv(x, 1280)))


def resnet50(net: Network, small: bool) -> list[Tensor]:
    width = 16 if small else 64
    stages = [(4, 3, width, 1, 3), (4, 3, 2 * width, 2, 4)]
    stages += [(4, 3, 4 * width, 2, 6), (4, 3, 8 * width, 2, 3)]
    x = net.conv(net.pad_image(picture(net, 192, small), 3, 3), width, 7, 2, RELU, VALID)
    x = net.max_pool(net.pad_image(x, 1, 1), 3)
    for expansion, size, channels, stride in blocks(stages, small):
        y = net.conv(x, channels, 1, stride, RELU, VALID)
        y = net.conv(y, channels, size, activation=RELU)
        y = net.conv(y, expansion * channels, gain=BRANCH_GAIN)
        x = net.add(x if x.shape == y.shape else net.conv(x, y.channels, 1, stride), y, RELU)
    return classify(net, x)


def unet(net: Network, small: bool) -> list[Tensor]:
    def twice(x: Tensor, channels: int) -> Tensor:
        return net.conv(net.conv(x, channels, 3, activation=RELU), channels, 3, activation=RELU)

    x, skips = picture(net, 128, small), []
    for channels in (16, 32, 64, 128):
        skips.append(twice(x, channels))
        x = net.max_pool(skips[-1])
    x = twice(x, 256)
    # Each of these windows is common, and the larger two overlap.
    for skip, size in zip(reversed(skips), (2, 3, 4, 2), strict=True):
        x = twice(net.concatenate(net.upsample(x, skip.channels, size), skip), skip.channels)
    return [net.conv(x, 2)]


def vit_tiny(net: Network, small: bool) -> list[Tensor]:
    width = 192
    x = net.conv(picture(net, 224, small), width, 16, 16, padding=VALID)
    x = net.reshape(x, 1, x.shape[1] * x.shape[2], width)
    x = net.concatenate(net.noise(1, 1, width), x, axis=1)
    x = net.add(x, net.noise(*x.shape, deviation=0.2))
    for _ in range(2 if small else 12):
        x = net.add(x, net.dense(net.attention(net.layer_norm(x), heads=3), width, BRANCH_GAIN))
        y = net.apply("GELU", net.dense(net.layer_norm(x), 4 * width), options=options("Gelu"))
        x = net.add(x, net.dense(y, width, BRANCH_GAIN))
    first_token = options("StridedSlice", beginMask=5, endMask=5, shrinkAxisMask=2)
    bounds = ints([0, 0, 0]), ints([0, 1, 0]), ints([1, 1, 1])
    x = net.apply("STRIDED_SLICE", net.layer_norm(x), *bounds, options=first_token)
    return [net.dense(x, 1000)]


def audio(net: Network, small: bool) -> list[Tensor]:
    """A second of sound at 16 kHz, through strided and then dilated convolutions."""
    x = net.conv1d(net.input(1, 2000 if small else 16000, 1), 32, 80, stride=4)
    for channels, size in ((64, 9), (96, 5), (128, 3)):
        x = net.conv1d(x, channels, size, stride=2)
    for dilation in (1, 2, 4, 8):
        x = net.add(x, net.conv1d(net.conv1d(x, 128, 3, dilation=dilation), 128, 1))
    return classify(net, x, 35)


def landmarks(net: Network, small: bool) -> list[Tensor]:
    """In the manner of face mesh models: PReLU, and shortcuts that are pooled and padded."""
    stages = [(1, 3, 16, 1, 2), *((1, 3, channels, 2, 3) for channels in (32, 64, 128, 128, 128))]
    x = net.prelu(net.conv(picture(net, 192, small), 16, 3, 2))
    for _, size, channels, stride in blocks(stages, small):
        y = net.conv(net.depthwise(x, size, stride), channels, gain=BRANCH_GAIN)
        x = net.prelu(net.add(y, net.pad_channels(x if stride == 1 else net.max_pool(x), channels)))
    x = net.prelu(net.conv(x, 32))
    return [net.conv(x, channels, x.shape[1], padding=VALID) for channels in (1404, 1)]


def inverted_residuals(
    net: Network, x: Tensor, stem: int, stages: Stages, head: int, small: bool
) -> list[Tensor]:
    x = net.conv(x, stem, 3, 2, RELU6)
    for expansion, size, channels, stride in blocks(stages, small):
        y = net.conv(x, expansion * x.channels, activation=RELU6) if expansion > 1 else x
        x = project(net, net.depthwise(y, size, stride, RELU6), x, channels)
    return classify(net, net.conv(x, head, activation=RELU6))


def depthwise5x5(net: Network, small: bool) -> list[Tensor]:
    """MnasNet's stages, with every window 5x5."""
    stages = [(1, 5, 16, 1, 1), (3, 5, 24, 2, 3), (3, 5, 40, 2, 3), (6, 5, 80, 2, 3)]
    stages += [(6, 5, 96, 1, 2), (6, 5, 192, 2, 4), (6, 5, 320, 1, 1)]
    return inverted_residuals(net, picture(net, 224, small), 32, stages, 1280, small)


def odd_channels(net: Network, small: bool) -> list[Tensor]:
    """As pruning leaves a model: no count is a multiple of any vector's length."""
    stages = [(3, 3, 19, 2, 2), (5, 3, 37, 2, 3), (5, 3, 67, 2, 3), (3, 3, 131, 2, 2)]
    x = net.conv(net.input(1, *((45, 51) if small else (161, 225)), 3), 13, 3, activation=RELU)
    return inverted_residuals(net, x, 21, stages, 1001, small)


def batch8(net: Network, small: bool) -> list[Tensor]:
    """MobileNetV2, on eight pictures at once."""
    stages = [(1, 3, 16, 1, 1), (6, 3, 24, 2, 2), (6, 3, 32, 2, 3), (6, 3, 64, 2, 4)]
    stages += [(6, 3, 96, 1, 3), (6, 3, 160, 2, 3), (6, 3, 320, 1, 1)]
    return inverted_residuals(net, picture(net, 128, small, batch=8), 32, stages, 1280, small)


CONVOLUTIONAL: list[Architecture] = [
    audio,
    batch8,
    depthwise5x5,
    efficientnet_b0,
    landmarks,
    odd_channels,
    resnet50,
    unet,
]
TRANSFORMERS: list[Architecture] = [vit_tiny]
