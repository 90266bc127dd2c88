"""Worker processes that are given one task at a time, and are replaced if they crash or hang."""

import importlib
import multiprocessing
import os
from multiprocessing.connection import Connection

from results import Row

TASK_SECONDS = 120


class PeerError(Exception):
    pass


def serve(connection: Connection, module: str, *settings: object) -> None:
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")  # The lanes are the parallelism.
    while True:
        task, row = connection.recv()
        try:
            connection.send((importlib.import_module(module).run(task, row, *settings), ""))
        except Exception as error:
            connection.send(("", " ".join(f"{type(error).__name__}: {error}".split())[:300]))


class Lane:
    def __init__(self, module: str, *settings: object) -> None:
        """The worker answers with the module's `run(task, row, *settings)`."""
        self.settings = (module, *settings)
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, *self.settings))
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def ask(self, task: str, row: Row) -> str:
        try:
            self.connection.send((task, row))
            answer, error = self.connection.recv() if self.connection.poll(TASK_SECONDS) else ("", "worker hung")
        except (EOFError, OSError):
            answer, error = "", "worker crashed"
        if error.startswith("worker ") or "CUDA error" in error:  # The latter spoils every later call.
            self.stop()
            self.start()
        if error:
            raise PeerError(error)
        return str(answer)
