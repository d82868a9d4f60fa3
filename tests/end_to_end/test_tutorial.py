"""Follows docs/tutorial.md in an empty folder, with the files, commands and output of the page."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import HILSENSE, PATIENCE_S, ROOT

pytestmark = pytest.mark.alone

PAGE_ENDPOINT = "tcp://127.0.0.1:5555"
# A fenced or indented block, and the line of prose before it.
BLOCK = re.compile(r"(?m)^(.*)\n\n(?:```\w*\n((?s:.*?))```|((?:    .*\n|\n(?=    ))+))")


def steps_in(page):
    """Gives each shell command with the output that it promises. Writing a file is one too."""
    for prose, fenced, indented in BLOCK.findall(page):
        block = fenced or textwrap.dedent(indented)
        if block.startswith("$ "):
            yield from re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
        else:
            told = re.search(r"(Save this as|Append this to) `(.+)`:$", prose)
            assert told, f"the page does not say what to do with:\n{block}"
            redirect = ">" if told[1].startswith("Save") else ">>"
            yield f"printf %s {shlex.quote(block)} {redirect} {told[2]}", ""


def matches(promised, output):
    """The widths of columns are free. `...` is any text in a line, or alone, any lines."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in squeezed(promised).splitlines()
    )
    return re.fullmatch(pattern, squeezed(output)) is not None


def squeezed(text):
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines())


def run_in_one_shell(commands, folder, logs):
    """Stops at the first command that fails, and gives each one's standard output."""
    outputs = [logs / f"{number}.out" for number in range(len(commands))]
    lines = [f'python() {{ {shlex.quote(sys.executable)} "$@"; }}']
    for command, output in zip(commands, outputs, strict=True):
        lines.append(f"{{ {command}\n}} > {shlex.quote(str(output))}")
    environment = os.environ | {
        "PATH": f"{Path(HILSENSE).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
    }
    trace = logs / "trace"
    with trace.open("w") as errors:
        shell = subprocess.Popen(
            ["bash", "-exc", "\n".join(lines)],
            cwd=folder,
            env=environment,
            stderr=errors,
            start_new_session=True,
        )
    try:
        status = shell.wait(timeout=3 * PATIENCE_S)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)  # a run may still wait for its subscriber
        shell.wait()
    printed = [output.read_text() for output in outputs if output.exists()]
    assert status == 0, trace.read_text() + printed[-1]
    return printed


def test_the_tutorial_gives_what_it_promises(tmp_path, socket_folder):
    page = (ROOT / "docs/tutorial.md").read_text()
    steps = list(steps_in(page.replace(PAGE_ENDPOINT, f"ipc://{socket_folder}/rig")))
    commands = [command for command, _ in steps]
    assert sum(not command.startswith("printf") for command in commands) == page.count("    $ ")
    assert not any("tcp://" in command for command in commands)  # another run may have the port
    folder = tmp_path / "empty"
    folder.mkdir()

    outputs = run_in_one_shell(commands, folder, tmp_path)

    for (command, promised), output in zip(steps, outputs, strict=True):
        assert matches(promised, output), f"$ {command}\n{output}\nThe page says:\n{promised}"
    report = ElementTree.parse(folder / "timing.xml")
    assert report.findall(".//testcase") and not report.findall(".//failure")
    assert "<svg" in (folder / "timing.html").read_text()
