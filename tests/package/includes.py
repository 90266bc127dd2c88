"""Each shared GLSL include compiles alone, given only the hooks that it lists at its top. The arguments are glslang and
the build's folder of generated files."""

import re
import subprocess
import sys

from project import ROOT, finish

HOOKS = re.compile(r"^// Hooks:\n((?://   .*\n)+)", re.MULTILINE)


def fault_of(path, macros):
    listed = HOOKS.search(path.read_text(encoding="utf-8"))
    # The list's examples define the hooks here, so it cannot go stale. Functions may follow the include.
    hooks = [line.removeprefix("//") for line in listed[1].splitlines()] if listed else []
    lines = ["#version 450", "#extension GL_GOOGLE_include_directive : require"]
    lines += [hook for hook in hooks if "{" not in hook]
    lines += [f'#include "{path.relative_to(ROOT)}"', *(hook for hook in hooks if "{" in hook), "void main() {}"]
    folders = (ROOT / "shaders/include", ROOT / "shaders", ROOT / "src", ROOT, sys.argv[2])
    command = [sys.argv[1], "--stdin", "-S", "comp", "--target-env", "vulkan1.1", "--keep-uncalled", "-o", "/dev/null"]
    command += [*(f"-I{folder}" for folder in folders), *(f"-D{macro}" for macro in macros)]
    run = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    return run.returncode != 0 and f"{path.relative_to(ROOT)} with {macros[0]}: {run.stdout.strip()}"


def faults():
    includes = sorted(ROOT.glob("shaders/*/*.glsl"))
    if not includes:
        yield "there are no includes"
    for path in includes:
        yield fault_of(path, ("FROM_BUFFER", "TO_BUFFER"))
        if re.search(r"def (FROM|TO)_IMAGE", path.read_text(encoding="utf-8")):
            yield fault_of(path, ("FROM_IMAGE", "TO_IMAGE"))


finish(filter(None, faults()))
