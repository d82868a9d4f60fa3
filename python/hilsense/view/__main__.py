"""The command `hilsense-view`."""

import argparse
import contextlib
import importlib.util
import sys
from pathlib import Path

from .. import DEFAULT_ENDPOINT, Error, Simulator, Subscriber, discover
from . import preview

FLUSH_S = 0.05


def parse(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="hilsense-view", description="Show a run, a recording or a rate file in Rerun."
    )
    parser.add_argument(
        "source",
        nargs="?",
        default=DEFAULT_ENDPOINT,
        help="a run's endpoint, an .mcap recording or a rate file; by default %(default)s",
    )
    parser.add_argument(
        "--topic",
        action="append",
        default=[],
        help="show only these, and the truth; may be repeated",
    )
    parser.add_argument(
        "--to", help="an .rrd file to write, or the URL of an open viewer; by default a window"
    )
    return parser.parse_args(words)


class Replay(Simulator):
    def _words(self, path: Path, options: list[str]) -> list[str]:
        return ["replay", str(path), *options]


def show_run(endpoint: str, options: argparse.Namespace) -> None:
    from .frames import FrameLog
    from .stage import Stage

    description = discover(endpoint)
    topics = description.select([*options.topic] or [""])
    topics |= {name: info for name, info in description.topics.items() if name.startswith("truth/")}
    stage = Stage(topics.values(), preview.of_scene(description), options.to)
    log = FrameLog(stage, description)
    with contextlib.closing(stage), Subscriber(endpoint, list(topics)) as subscriber:
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(log):
            while not subscriber.is_over:
                if frame := subscriber.receive(FLUSH_S):
                    log.add(frame)
                log.flush_every(FLUSH_S)
        if lost := sum(counts.lost for counts in subscriber.counts.values()):
            preview.warn(f"{lost} frame(s) came too fast to show; choose some with --topic")


def show(options: argparse.Namespace) -> None:
    from .stage import Stage

    path = Path(options.source)
    if "://" in options.source:
        show_run(options.source, options)
    elif path.suffix.lower() == ".mcap" or path.is_dir():
        with Replay(path, control=None, speed="max", wait_for=1) as replay:
            show_run(replay.endpoint, options)
    else:
        still = preview.of_rate_file(path)
        Stage(still.run.topics, still, options.to).close()


def main(words: list[str] | None = None) -> int:
    options = parse(words)
    try:
        if importlib.util.find_spec("rerun") is None:
            raise Error("it needs Rerun; install the package with its extra, as 'hilsense[view]'")
        show(options)
    except (Error, OSError, RuntimeError, ValueError) as problem:
        print(f"error: {problem}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
