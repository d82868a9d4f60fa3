"""A test that injects a fault. Run it with: pytest examples/python"""

import hilsense

RIG = {"sensors": {"gnss": {"type": "gnss", "rate": "10 Hz"}}}


def test_a_dropout_silences_the_receiver_until_it_is_cleared():
    with hilsense.Simulator(RIG, lockstep=True) as simulator:
        frames, control = simulator.subscribe(), simulator.control
        assert len(frames.catch_up(control.step(1))) == 10

        control.inject("gnss", "dropout")
        assert frames.catch_up(control.step(5)) == []

        control.clear()
        assert len(frames.catch_up(control.step(1))) == 10
        assert frames.counts["gnss"] == hilsense.Counts(received=20, injected=50, lost=0)
