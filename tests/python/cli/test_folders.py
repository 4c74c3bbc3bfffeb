"""`nnferry run` on folders."""

import json
import os
import pty
import select
import shutil
import subprocess
import time

import numpy as np
import pytest

from support.installed import EXAMPLES
from support.tiny_models import accumulator, difference_and_sum


@pytest.fixture
def fill(tmp_path):
    def fill(files):
        for name, values in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            with (tmp_path / name).open("wb") as file:
                np.save(file, np.float32(values))

    return fill


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def firsts(lines):
    return [
        (line["file"], line["outputs"][0]["first_values"]) for line in lines if "device" in line
    ]


def test_each_line_is_what_a_single_run_gives(nnferry, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(EXAMPLES / "green_triangle.png", tmp_path / "in" / "a.png")
    run = ["run", EXAMPLES / "shapes.tflite", "--labels", EXAMPLES / "shapes_labels.txt", "--input"]
    (line,) = lines_of(nnferry.text(*run, "in/"))
    assert line == {"file": "a.png", **nnferry.json(*run, "in/a.png")}
    assert line["classes"][0][0]["label"] == "green triangle"


def test_files_run_in_order_and_keep_their_outputs(nnferry, fill, tmp_path):
    names = ["a=b", "b/c/d.npy", 'line\nbreak "', "z.npy"]
    fill({f"in/{name}": [number] for number, name in enumerate(names)} | {"in/.hidden": [9]})
    for _ in range(2):  # The second time, the outputs are inside the folder.
        text = nnferry.text("run", nnferry.echo_model([1]), "--input", "in", "--output", "in/out")
        assert firsts(lines_of(text)) == [(name, [number]) for number, name in enumerate(names)]
    assert [np.load(tmp_path / "in/out" / name / "0.npy").item() for name in names] == [0, 1, 2, 3]


def test_it_goes_on_past_bad_files(nnferry, fill, tmp_path):
    fill({"in/a": [1], "in/long": [1, 2], "in/z": [2]})
    (tmp_path / "in/damaged").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "in/dangling").symlink_to("nowhere")
    (tmp_path / "in/loop").symlink_to(".")
    os.mkfifo(tmp_path / "in/pipe")
    result = nnferry.start("run", nnferry.echo_model([1]), "--input", "in", timeout=60)

    lines = lines_of(result.stdout)
    assert (result.returncode, firsts(lines)) == (1, [("a", [1]), ("z", [2])])
    causes = {"damaged": "in/damaged", "dangling": "No such file", "long": "takes shape [1]"}
    causes |= {"loop": "Is a directory", "pipe": "not a regular file"}
    errors = {line["file"]: line["error"] for line in lines if "error" in line}
    assert all(cause in errors[name] for name, cause in causes.items())
    assert result.stderr.decode().splitlines() == [
        *(f"nnferry: {name}: {errors[name]}" for name in causes),
        "nnferry: 5 of 7 files could not be run",
    ]


def test_other_inputs_are_fixed_or_paired_by_name(nnferry, fill):
    fill({"x/1": [[5] * 3], "x/2": [[7] * 3], "y/2": [[1] * 3], "y/3": [[2] * 3]})
    run = ["run", nnferry.write("pair.tflite", difference_and_sum()), "--input"]
    assert firsts(lines_of(nnferry.text(*run, "b=y/3", "a=x"))) == [("1", [3] * 3), ("2", [5] * 3)]
    lines = lines_of(nnferry.start(*run, "x", "y").stdout)
    assert firsts(lines) == [("2", [6] * 3)]
    assert "y/1" in lines[0]["error"]
    assert "x/3" in lines[2]["error"]


def test_no_state_passes_from_file_to_file(nnferry, fill):
    fill({"in/a": [1], "in/b": [2]})
    text = nnferry.text("run", nnferry.write("sum.tflite", accumulator()), "--input", "in")
    assert firsts(lines_of(text)) == [("a", [11]), ("b", [12])]


def test_what_would_spoil_every_file_stops_it_at_once(nnferry, fill, tmp_path):
    fill({"in/a": [1], "in/b": [2]})
    (tmp_path / "empty").mkdir()
    run = ["run", nnferry.echo_model([1]), "--input"]
    assert "no file in empty" in nnferry.error(*run, "empty")
    assert "cannot write" in nnferry.error(*run, "in", "--output", "echo.tflite")
    assert "absent" in nnferry.error(*run, "in", "--labels", "absent")
    assert "2 files were given" in nnferry.error(*run, "in", "in")
    assert "no --input for input 1" in nnferry.error(
        "run", nnferry.write("pair.tflite", difference_and_sum()), "--input", "in"
    )


def test_a_terminal_shows_progress(nnferry, fill, tmp_path):
    fill({f"in/{number:04}": [number] for number in range(2000)})
    screen, terminal = pty.openpty()
    command = [nnferry.program, "run", nnferry.echo_model([1]), "--input", "in"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal) as run:
        first = run.stdout.readline()
        time.sleep(1.1)  # Progress appears after a second. The full pipe holds the run until then.
        assert len(lines_of(first + run.stdout.read())) == 2000
    assert select.select([screen], [], [], 10)[0]
    assert b"running: " in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
