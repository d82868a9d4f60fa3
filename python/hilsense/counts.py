"""Accounts for every frame of a topic."""

from dataclasses import dataclass, field

from .schema import Message


@dataclass
class Counts:
    """One topic's frames in one run. For a subscriber from time zero, received + lost = sent."""

    received: int = 0
    lost: int = 0
    """Sent, but never received. Frames from before the subscriber joined are not among them."""
    injected: int = 0
    """Removed on purpose since time zero, by a fault or the sensor's link."""
    duplicates: int = 0
    """Of those received, the second copies that the sensor's link made."""
    is_final: bool = False
    """Whether the run's end message came. Until then, loss at the tail is unknown."""
    _next_sequence: int | None = field(default=None, repr=False, compare=False)


def count_frame(counts: Counts, header: Message) -> int:
    """Gives how far the topic's sequence has moved on."""
    sequence: int = header.sequence
    advance = sequence + 1 - (counts._next_sequence or 0)
    _count_gap(counts, sequence)
    counts._next_sequence = sequence + 1
    counts.received += 1
    counts.duplicates += header.is_duplicate
    counts.injected = max(counts.injected, header.injected_losses)
    return advance


def count_end(counts: Counts, totals: Message) -> None:
    _count_gap(counts, totals.sent)
    counts.injected = totals.dropped_injected
    counts.is_final = True


def _count_gap(counts: Counts, sequence: int) -> None:
    if counts._next_sequence is not None:
        counts.lost += max(sequence - counts._next_sequence, 0)
