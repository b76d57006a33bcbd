"""What every worker process gets: one thread, and an end when the process that started it ends."""

import os
import signal
import threading
import time

import psutil

# Libraries get one thread: workers do not fight for cores, and results do not depend on how many there are.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def serve_parent(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker does not outlive a parent that was killed."""

    def watch() -> None:
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
