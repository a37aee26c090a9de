"""The `tfmill` command, which here also takes Keras files."""

import signal
import sys
from contextlib import ExitStack

from tfmill import _native, _sources


def main() -> int:
    # The native code does not come back to Python for a KeyboardInterrupt.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as exports:
        try:
            arguments = [_exported(argument, exports) for argument in sys.argv[1:]]
        except _native.Error as error:
            print(f"tfmill: error: {error}", file=sys.stderr)
            return 1
        return _native.main([sys.argv[0], *arguments])


def _exported(argument: str, exports: ExitStack) -> str:
    """Replaces the path of a Keras file, alone or after `--flag=`, with that of a SavedModel."""
    flag, equals, path = (
        argument.partition("=") if argument.startswith("--") else ("", "", argument)
    )
    if not _sources.is_keras_file(path):
        return argument
    return flag + equals + exports.enter_context(_sources.export_keras_file(path))


if __name__ == "__main__":
    sys.exit(main())
