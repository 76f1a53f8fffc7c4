"""Reading the manual's pages, and running their blocks."""

import re
import runpy
import shlex
import sys
from pathlib import Path

from affela_assets_tests.platform.harness import ROOT


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", text(page), re.M | re.S)


def run_page(page, affela, folder, monkeypatch):
    """Run each block in `folder`, and return the names that the Python blocks leave defined."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    names = {}
    for language, code in blocks(page):
        if name := re.match(r"# (\w+\.\w+)\n", code):
            Path(name[1]).write_text(code)
        elif language == "python":
            exec(code, names)
        else:
            for program, *arguments in map(shlex.split, code.splitlines()):
                affela(*arguments) if program == "affela" else runpy.run_path(*arguments)
    return names
