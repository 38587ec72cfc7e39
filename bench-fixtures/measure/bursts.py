"""A noisy neighbour: takes its CPU in random bursts, a third of the time, for an hour at most.

    bursts.py SEED
"""

import random
import sys
import time

MEAN_BURST_S, MEAN_PAUSE_S = 0.1, 0.2


def main() -> None:
    chance = random.Random(sys.argv[1])
    end = time.monotonic() + 3600
    while time.monotonic() < end:
        time.sleep(chance.expovariate(1 / MEAN_PAUSE_S))
        burst_end = time.monotonic() + chance.expovariate(1 / MEAN_BURST_S)
        while time.monotonic() < burst_end:
            pass


if __name__ == "__main__":
    main()
