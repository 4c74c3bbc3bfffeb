"""The benchmark of the interfaces, which also holds each to the same bytes."""

from support.installed import EXAMPLES, REPOSITORY, printed


def test_every_interface_gets_a_time(environment, build_dir):
    arguments = [EXAMPLES / "shapes.tflite", "--build", build_dir, "--seconds", "0"]
    table = printed(environment.python, "-m", "bench.interfaces", *arguments, cwd=REPOSITORY)
    heading, _, row = (line.strip("| ").split(" | ") for line in table.splitlines())
    assert heading[1:] == ["C++", "Command", "Python", "Delegate", "NNAPI", "NNRT"]
    assert [float(cell.replace(",", "")) > 0 for cell in row[1:]] == [True] * 6
