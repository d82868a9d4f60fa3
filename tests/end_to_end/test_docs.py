"""The examples in the docs."""

import re
import shlex
import subprocess
import sys

from harness import HILSENSE, ROOT, blocks_in, hilsense

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_no_code_in_the_docs_lacks_a_test():
    """A new block needs a test, and then a place in this list."""
    fences = [
        (page.stem, language)
        for page in PAGES
        for language in re.findall(r"```(\w*)\n.*?```", page.read_text(), re.DOTALL)
        if language != "yaml"
    ]
    assert fences == [
        ("cpp", "cmake"),  # test_installed.py
        *[("cpp", "cpp")] * 3,
        ("own-sensor", "cpp"),  # here
        *[("python", "python")] * 2,  # test_python_examples.py
        ("recording", "python"),  # test_record.py
        ("shared-memory", "python"),  # test_gpu.py
        ("wire-format", "python"),  # here
    ]


def test_the_rate_files_in_the_docs_load(tmp_path):
    files = [text for page in PAGES for text in blocks_in(page, "yaml")]
    assert files
    for text in files:
        (tmp_path / "rig.yaml").write_text(text)
        hilsense("check", tmp_path / "rig.yaml")


def test_the_commands_in_the_docs_and_their_options_exist():
    lines = [line for page in PAGES for line in re.findall(r"(?m)^    .*", page.read_text())]
    commands = re.findall(r"(?<= )hilsense (\w[^#&>\n]*)", "\n".join(lines))
    assert len(commands) > 20
    for command in commands:
        # --help checks the options first. What follows " -- " is the user's own program.
        hilsense(*shlex.split(command.partition(" -- ")[0]), "--help")


def test_the_files_that_the_docs_name_exist():
    for page in PAGES:
        text = page.read_text()
        for link in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', text):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
        for path in re.findall(r"\b(?:examples|scripts)/[\w/.-]*\w", text):
            assert (ROOT / path).exists(), f"{page.name}: {path}"


def test_the_subscriber_in_the_docs_works(simulator):
    run = simulator("sensors: {car/imu: {type: imu, rate: 100}}", "--wait-for=1")
    (code,) = blocks_in("docs/wire-format.md", "python")
    code = code.replace("tcp://127.0.0.1:5555", run.endpoint).replace('"hilsense"', repr(HILSENSE))
    output = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60)
    assert output.startswith("0 [0.0, 0.0, 9.8066")


def test_the_tutorial_quotes_its_example():
    (code,) = blocks_in("docs/own-sensor.md", "cpp")
    assert code in (ROOT / "examples/own-sensor/main.cpp").read_text()


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == hilsense("init", "--reference").stdout
