"""The tests marked `long`, which `make test` leaves out."""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["-m", "long"]))
