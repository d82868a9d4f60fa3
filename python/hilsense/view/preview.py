"""Gets the triangles of a scene from the program, which alone knows how to read them."""

import subprocess
import sys
import tempfile
from pathlib import Path

from ..discovery import Description
from ..errors import Error
from ..schema import Message, load_schema
from ..simulator import find_program


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def _output_of(*words: str) -> bytes:
    result = subprocess.run([find_program(None), *words], capture_output=True)
    if result.returncode != 0:
        raise Error(result.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return result.stdout


def _preview(*words: str) -> Message:
    message = load_schema(_output_of("schema")).message_class("Preview")
    return message.FromString(_output_of("preview", *words))


def of_rate_file(path: Path) -> Message:
    return _preview(str(path.absolute()))


def of_scene(description: Description) -> Message | None:
    """None, with a warning, if the scene cannot be had here."""
    try:
        if not getattr(description, "scene", ""):
            raise Error("the description does not carry it")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="scene-") as file:
            file.write(description.scene)
            file.flush()
            return _preview("--scene", file.name)
    except (Error, FileNotFoundError) as problem:
        warn(f"the scene is left out: {problem}")
        return None
