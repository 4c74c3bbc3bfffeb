"""What inspect and verify say of a model."""

from html.parser import HTMLParser

import numpy as np

from bench.builder import INT32, Model, Type, options
from support.chains import convolutions

HOSTILE = "<script>alert(1)</script>\"'><img src=x onerror=alert(2)>&amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data.strip())


def diamond(name="x"):
    model = Model()
    x = model.input([None, 3], name=name)
    left, right = model.apply("NEG", [x]), model.apply("TANH", [x])
    total = model.apply("ADD", [left, right], options=options("Add"))
    model[total].name = name
    model.output(total, left)
    return model.build()


def test_inspect_gives_tensors_and_the_graph(nnferry):
    model = nnferry.write("m.tflite", diamond())
    report = nnferry.json("inspect", model, "--device", "reference")
    assert report["inputs"][0]["dynamic_axes"] == [0]
    assert [output["shape"] for output in report["outputs"]] == [[1, 3], [1, 3]]
    assert report["placement"] == [{"device": "reference", "nodes": 3, "partitions": 1}]
    assert [(node["node"], node["sources"]) for node in report["nodes"]] == [
        ("node 0 (NEG)", []),
        ("node 1 (TANH)", []),
        ("node 2 (ADD)", [0, 1]),
    ]
    text = nnferry.text("inspect", model)
    assert "input 0 (x): float32 [1, 3], any length along axis 0" in text
    assert "partition 0, on cpu:\n  node 0 (NEG)" in text


def test_the_page_is_self_contained_and_names_stay_text(nnferry):
    model = nnferry.write("<b>.tflite", diamond(HOSTILE))
    nnferry.text("inspect", model, "--html", "page.html")
    page = Page((nnferry.folder / "page.html").read_text())
    assert page.texts.count(HOSTILE) == 4  # As an input and an output, and in their rows.
    assert ("title", HOSTILE) in page.attributes
    assert "<b>.tflite" in page.texts
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not {"src", "href", "onerror"} & {name for name, _ in page.attributes}
    assert (page.tags.count("circle"), page.tags.count("path")) == (4, 4)
    assert ("class", "bar") in page.attributes


def test_stages_are_joined_and_a_failed_run_is_told(nnferry):
    model = Model()
    size = model.apply("NEG", [model.input([1], INT32)], INT32, shape=[1])
    model.output(model.apply("RESHAPE", [model.input([2, 3]), size]))
    path = nnferry.write("m.tflite", model.build())
    report = nnferry.json("inspect", path)  # The noise is 1, so the size is -1.
    assert [(node["partition"], node["sources"]) for node in report["nodes"]] == [(0, []), (1, [0])]
    assert nnferry.json("verify", path)["first_divergence"] is None

    report = nnferry.json("inspect", path, "--input", nnferry.write("s.npy", np.int32([-5])))
    assert len(report["nodes"]) == 1
    assert "node 1 (RESHAPE)" in report["run_error"]


def test_verify_passes_the_cpu_and_fails_it_at_no_tolerance(nnferry):
    model = nnferry.write("m.tflite", convolutions(3))
    assert "all 3 layers agree" in nnferry.text("verify", model, "--device", "cpu")
    result = nnferry.start("verify", model, "--tolerance", "0")
    assert result.returncode == 1
    assert b"first divergence: node 0 (CONV_2D) on cpu" in result.stdout


def test_verify_counts_integers_in_steps(nnferry):
    model = Model()
    x = model.input([50], Type("int8", 0.1, 3))
    model.output(model.apply("TANH", [x], Type("int8", 1 / 128, 0)))
    (layer,) = nnferry.json("verify", nnferry.write("m.tflite", model.build()))["layers"]
    assert (layer["error"], layer["tolerance"], layer["relative"]) == (0, 1, False)
