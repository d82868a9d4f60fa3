"""Makes recordings as a user does, and reads them with the MCAP project's own reader."""

import time

from harness import PATIENCE_S, hilsense
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory


def record(run, path, *options):
    """Records the whole of a run that waits for one subscription."""
    result = hilsense("record", path, "--connect", run.endpoint, *options)
    run.finish()
    return result


def logged(path):
    """Gives each topic's (log time, decoded message) in the order of the index."""
    topics = {}
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, message, decoded in reader.iter_decoded_messages():
            topics.setdefault(channel.topic, []).append((message.log_time, decoded))
    return topics


def messages(path):
    return {topic: [message for _, message in found] for topic, found in logged(path).items()}


def summary_of(path):
    with path.open("rb") as file:
        return make_reader(file).get_summary()


def wait_until_size(path, size):
    deadline = time.monotonic() + PATIENCE_S
    while not path.exists() or path.stat().st_size < size:
        assert time.monotonic() < deadline
        time.sleep(0.01)
