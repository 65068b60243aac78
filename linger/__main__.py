"""Where the `linger` command and `python -m linger` start."""

import sys

from linger.namesakes import require_ours


def main() -> None:
    try:
        require_ours("annotator")
    except ImportError as error:
        sys.exit(f"Error: {error}")
    from annotator import cli

    cli.main(prog_name="linger")


if __name__ == "__main__":
    main()
