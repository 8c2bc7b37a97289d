"""The start of the `lexscore` command, before numpy is loaded."""

import gc
import os
import sys


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would take the cores from ours.
    gc.set_threshold(200_000)  # Rows hold no cycles, so frequent searches for them only cost time.
    try:
        from lexscore.cli import main as run
    except KeyboardInterrupt:
        return 130
    status = run()
    gc.freeze()  # Spares that search on exit.
    return status


if __name__ == "__main__":
    sys.exit(main())
