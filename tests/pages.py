"""Runs a page's examples in a folder.

Needs no pytest: `python tests/pages.py PAGE...` tries an installation.
"""

import re
import subprocess
import sys
from pathlib import Path


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def needs_a_model(example):
    return "hf:" in example or "sentence_transformers" in example


def examples(page):
    """Each as a command, and what it prints."""
    console = "".join(blocks(page, "console")).replace("\\\n", "")
    commands = [example.partition("\n")[::2] for example in re.split(r"^\$ ", console, flags=re.M)[1:]]
    return commands + [(f"python - <<'END'\n{code}END", "") for code in blocks(page, "python")]


def shell(command, folder, environment=None):
    assert not re.search(r"(make|lexscore) data(?!.*(FROM=|--from))", command), "tests stay offline"
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode()


def run_examples(page, folder, environment=None, with_models=False):
    for command, shown in examples(page):
        if needs_a_model(command) == with_models:
            status, printed = shell(command, folder, environment)
            assert status == ("was rejected" in shown), f"{command}\n{printed}"
            assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines()), f"{command}\n{printed}"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        run_examples(Path(name), Path())
        print(f"{name} works as shown.")
