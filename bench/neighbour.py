"""Another program on the GPU: a PyTorch network that runs for the given number of seconds.

It prints each phase as it begins, with CLOCK_MONOTONIC in nanoseconds, and its inferences a second.
"""

import importlib
import sys
import time


def begin(phase: str) -> None:
    print(time.monotonic_ns(), phase, flush=True)


def main() -> None:
    begin("import")
    torch = importlib.import_module("torch")
    begin("context")
    torch.zeros(1, device="cuda")
    begin("warm-up")
    layers = [torch.nn.Conv2d(64, 64, 3, padding=1) for _ in range(20)]
    network = torch.nn.Sequential(*layers).cuda().half()
    image = torch.randn(1, 64, 256, 256, device="cuda").half()

    def rate(seconds: float) -> float:
        began, inferences = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            with torch.no_grad():
                network(image)
            torch.cuda.synchronize()
            inferences += 1
        return inferences / (time.monotonic() - began)

    rate(1e-3)
    rate(0.3)
    begin("work")
    print(round(rate(float(sys.argv[1]))), "inferences", flush=True)
    begin("exit")


if __name__ == "__main__":
    main()
