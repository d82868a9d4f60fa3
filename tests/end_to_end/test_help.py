"""The version, the help and the completion script."""

import itertools
import re
import shlex
import subprocess

import pytest
from harness import ROOT, hilsense


@pytest.fixture(scope="module")
def helps():
    commands = re.findall(r"^  (\w+)", hilsense("--help").stdout, re.MULTILINE)
    assert {"run", "timing", "devices"} <= set(commands)
    return {command: hilsense(command, "--help").stdout for command in commands}


@pytest.fixture(scope="module")
def complete():
    """Calls the function that the script registers, as bash would for the last word of a line."""
    script = hilsense("completion").stdout + (
        'read -r _ _ _ _ function _ < <(complete -p hilsense); COMP_WORDS=("$@"); '
        'COMP_CWORD=$(($# - 1)); $function "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    )
    return lambda line: set(
        subprocess.check_output(["bash", "-c", script, "-", *line.split(" ")], text=True).split()
    )


def test_the_version_is_the_projects():
    version = re.search(r"hilsense VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert hilsense("--version").stdout == f"hilsense {version}\n"


def test_every_command_has_help_with_an_example_that_it_accepts(helps):
    for command, text in helps.items():
        example = shlex.split(text.split("Example:\n")[1].splitlines()[0].split(">")[0])
        assert example[:2] == ["hilsense", command]
        # Options are checked before the help is shown.
        own = itertools.takewhile(lambda word: word != "--", example[1:])
        assert hilsense(*own, "--help").stdout == hilsense("help", command).stdout == text
    hilsense("run", "--no-such-option", "--help", status=2)


def test_bash_completes_every_command_and_the_options_in_its_help(helps, complete):
    assert complete("hilsense ") == {*helps, "help", "--help", "--version"}
    for command, text in helps.items():
        options = set(re.findall(r"^  (--[\w-]+)", text, re.MULTILINE))
        assert complete(f"hilsense {command} --") == options | {"--help"}
    assert complete("hilsense re") == complete("hilsense help re") == {"record", "replay"}
    assert complete("hilsense run rig.yaml --lockstep --dur") == {"--duration"}


def test_bash_is_left_to_complete_files_and_values(complete):
    assert complete("hilsense run r") == complete("hilsense run --seed -") == set()
    assert "complete -o default" in hilsense("completion").stdout
