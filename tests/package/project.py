"""The tree, the compiler and the public declarations, for the checks in this folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted((ROOT / "include/vkpool").glob("*.h"))
CC = os.environ.get("CC", "cc")
INCLUDES = [f"-I{ROOT / 'include'}", f"-I{os.environ.get('VULKAN_INCLUDE', '/usr/include')}"]
INCLUDE_ALL = "".join(f"#include <vkpool/{header.name}>\n" for header in HEADERS)


def output_of(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def public_declarations():
    """The preprocessed text that comes from the public headers, with each run of white space as one blank."""
    kept, ours = [], False
    for line in output_of(CC, "-E", "-xc", *INCLUDES, "-", text=INCLUDE_ALL).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = Path(marker[1]) in HEADERS
        elif ours:
            kept.append(line)
    return " ".join(" ".join(kept).replace("_Bool", "bool").split())


def public_functions():
    """Each function's name, and its prototype."""
    statements = re.sub(r"\{[^}]*\}", "", public_declarations()).split(";")
    prototypes = [s.strip() for s in statements if "(" in s and not s.strip().startswith("typedef")]
    return {re.search(r"(\w+)\(", prototype)[1]: prototype for prototype in prototypes}


def finish(faults):
    faults = list(faults)
    print("\n".join(faults) or "no faults")
    sys.exit(1 if faults else 0)
