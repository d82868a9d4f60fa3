"""Another program on the GPU: a PyTorch network that runs for the given number of seconds.

Each line begins with CLOCK_MONOTONIC in nanoseconds. A phase is printed as it begins, and at the
end come the times at which inferences finished.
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

    def infer() -> int:
        with torch.no_grad():
            network(image)
        torch.cuda.synchronize()
        return time.monotonic_ns()

    for _ in range(200):
        infer()
    begin("work")
    finished = [infer()]
    while finished[-1] - finished[0] < 1e9 * float(sys.argv[1]):
        finished.append(infer())
    print("\n".join(f"{time_ns} inference" for time_ns in finished))
    begin("exit")


if __name__ == "__main__":
    main()
