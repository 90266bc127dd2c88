"""Compiles and runs the C in README.md and docs/, and checks their links. The arguments go to the compiler.

A block is fenced as `c`, or hidden between a line `<!-- c` and a line `-->`. One with its own `main` is a program.
A page's other blocks make one program together: those that start with `#include`, or that define a type or a function
at column 0, go at file scope, and the rest go in order into `main`, which fails if a call has filled `error`.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(?:```c|<!-- c)\n(.*?)^(?:```|-->)$", re.MULTILINE | re.DOTALL)
AT_FILE_SCOPE = re.compile(r"\A#include|^typedef |^static [^=;]*\)\s*\{", re.MULTILINE)
FLAGS = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-Wno-unused", "-Wno-unused-parameter"]
FLAGS += ["-Wno-missing-field-initializers", f"-I{ROOT / 'include'}", f"-I{ROOT / 'tests'}"]

HEADERS = ["assert.h", "stdio.h", "stdlib.h", "string.h"]
HEADERS += [f"vkpool/{header.name}" for header in sorted((ROOT / "include/vkpool").glob("*.h"))]
FRAME = """{includes}
{definitions}
int main(void) {{
    vkp_error error = {{0}};
{statements}
    if (error.status != VKP_OK) {{
        fprintf(stderr, "%s\\n", error.message);
    }}
    return error.status != VKP_OK;
}}
"""


def programs_of(name, text):
    definitions, statements = "", ""
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1)) + 1
        code = f'#line {line} "{name}"\n{block[1]}'
        if "int main(" in code:
            yield code
        elif AT_FILE_SCOPE.search(block[1]):
            definitions += code
        else:
            statements += code
    if definitions or statements:
        includes = "".join(f"#include <{header}>\n" for header in HEADERS)
        yield FRAME.format(includes=includes, definitions=definitions, statements=statements)


def passes(program):
    with tempfile.TemporaryDirectory() as folder:
        compiler = [os.environ.get("CC", "cc"), *FLAGS, "-o", "example", "-xc", "-", "-xnone", *sys.argv[1:]]
        built = subprocess.run(compiler, input=program, encoding="utf-8", cwd=folder).returncode == 0
        return built and subprocess.run(["./example"], cwd=folder).returncode == 0


def broken_links(page, text):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    return [link for link in re.findall(r"\]\((?!\w+:)([^)#]+)", prose) if not (page.parent / link).exists()]


def main():
    (planted,) = programs_of("planted", "```c\nvkp_plan_create(NULL, NULL, NULL, &error);\n```\n")
    faults = ["an example whose call fails went unnoticed"] if passes(planted) else []
    count = 0
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        name, text = page.relative_to(ROOT).as_posix(), page.read_text(encoding="utf-8")
        faults += [f"{name} links to {link}, which does not exist" for link in broken_links(page, text)]
        for program in programs_of(name, text):
            count += 1
            if not passes(program):
                faults.append(f"an example in {name} fails")
    print(*faults, f"ran {count} programs", sep="\n")
    return 1 if faults or count == 0 else 0


sys.exit(main())
