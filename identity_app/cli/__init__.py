"""The command line: a thin shell over `identity_app.recognition`.

Commands import what they need when they run, so that `--help` answers at once.
"""

import io
import os
import signal
import sys


def main() -> None:
    # We work on several files at once instead. NumPy's and SciPy's thread pools would only fight that,
    # and each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from identity_app.cli.app import app
    from identity_app.cli.terminal import complain
    from identity_app.errors import UserError
    from identity_app.progress import STOP_SIGNALS
    from identity_app.writing import clear_unfinished

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # A name may be in a script that the terminal lacks.
    for stop in STOP_SIGNALS:  # As for Ctrl+C: what is half written is cleared away. But nohup is heeded.
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    clear_unfinished()
    try:
        app(windows_expand_args=False)  # It would read p[1].jpg as p1.jpg; `media.files.expand` does not.
    except UserError as error:
        complain(*error.args)
        sys.exit(1)
