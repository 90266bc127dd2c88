"""Includes point only the way of the layers, no files form a circle, and no framework is named below the front ends."""

import posixpath
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from project import HEADERS, ROOT, finish

FRAMEWORKS = re.compile(
    r"torch|darknet|nnapi|cldnn|onnx|detectron|facenet|openvino|caffe|tensorflow|compute library"
    r"|(?<![a-z])acl(?![a-z])",
    re.IGNORECASE,
)
# What each folder may include, beside itself, the system's headers and the public headers of operators.
MAY_INCLUDE = {
    "include/vkpool": {"front-end API", "Vulkan API", "Vulkan"},
    "src/core": set(),
    "src/frontends": {"src/core", "front-end API"},
    "src/reference": {"src/core"},
    "src/passes": {"src/core", "shaders"},
    "src/kernels": {"src/core", "src/passes", "shaders"},
    "src/plan": {"src/core", "src/passes", "src/kernels"},
    "src/spirv": set(),
    "src/vulkan": {"src/core", "src/passes", "src/plan", "src/spirv", "Vulkan API", "Vulkan"},
    "shaders": {"src/core"},
    "tools": {"front-end API", "Vulkan API", "Vulkan"},
}
BELOW_FRONT_ENDS = set(MAY_INCLUDE) - {"include/vkpool", "src/frontends", "tools"}
SYSTEM_HEADERS = re.compile(r"windows\.h|dlfcn\.h|pthread\.h|unistd\.h|sys/.*")
PLATFORM_FILE = "src/vulkan/platform.c"
SOURCES = {".c", ".h", ".glsl", ".comp", ".vert", ".frag"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
# Both start in the first column. A definition is a function with its body, or an object with its value.
DECLARATION = re.compile(r"^\w[^;{}=#]*;", re.MULTILINE)
DEFINITION = re.compile(r"^(static )?\w[\w *]*?(\w+)(?:\([^;{}]*\) \{|(?:\[\w*\])* =)", re.MULTILINE)
NAME = re.compile(r"(?<![\w.])(?<!->)\w+")


def folder_of(path):
    return next((folder for folder in MAY_INCLUDE if path.startswith(folder + "/")), posixpath.dirname(path))


def places_of(path, included):
    """The files that an include may mean, in the order of the search."""
    starts = (posixpath.dirname(path), "include", "src", "shaders", "tools", "tests", "")
    return [posixpath.normpath(posixpath.join(start, included)) for start in starts]


def kind_of(path, included):
    """What `path` takes by including `included`; None for what anyone may take."""
    for target in places_of(path, included):
        if ROOT / target in HEADERS:
            name = posixpath.basename(target)
            return "Vulkan API" if name.startswith("vulkan") else "front-end API" if FRAMEWORKS.search(name) else None
        if (ROOT / target).is_file():
            return folder_of(target)
    return "Vulkan" if re.match(r"vulkan/|volk", included) else None


def faults_in(path, text):
    folder = folder_of(path)
    for included in INCLUDE.findall(text):
        if kind_of(path, included) not in {None, folder, *MAY_INCLUDE[folder]}:
            yield f"{path} may not include {included}"
        if folder != "tools" and path != PLATFORM_FILE and SYSTEM_HEADERS.fullmatch(included):
            yield f"{path} includes {included}, which belongs in {PLATFORM_FILE}"
    if folder in BELOW_FRONT_ENDS and (name := FRAMEWORKS.search(path + text)):
        yield f"{path} names the framework {name[0]}"


def module_of(path):
    return re.sub(r"\.[ch]$", "", path)


def circle_in(texts):
    """Modules that need each other, by an include or by a name that one's C file defines; None if there are none."""
    code = {path: DECLARATION.sub("", COMMENT_OR_LITERAL.sub("", text)) for path, text in texts.items()}
    homes = {
        name: path
        for path in code
        if path.endswith(".c")
        for static, name in DEFINITION.findall(code[path])
        if not static
    }
    needs = defaultdict(set)
    for path, text in texts.items():
        included = {place for name in INCLUDE.findall(text) for place in places_of(path, name) if place in texts}
        names = set(NAME.findall(code[path])) - {name for _, name in DEFINITION.findall(code[path])}
        # A header without a C file of its own, such as fail.h, may declare and call what any C file defines.
        used = {homes[name] for name in names if name in homes and module_of(path) + ".c" in texts}
        needs[module_of(path)] |= {module_of(other) for other in included | used} - {module_of(path)}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return " needs ".join(reversed(error.args[1]))
    return None


def faults():
    planted = {
        "src/core/a.c": '#include "passes/pass.h"',
        "src/kernels/a.c": "#include <vulkan/vulkan_core.h>",
        "src/reference/a.c": "#include <vkpool/vulkan.h>",
        "src/vulkan/a.c": "#include <dlfcn.h>",
        "shaders/a.comp": "// As Darknet does.",
        "tools/a/a.c": '#include "../../src/core/fail.h"',
    }
    yield from (f"the check misses {text}" for path, text in planted.items() if not list(faults_in(path, text)))
    planted_circles = [
        {"a.c": '#include "b.h"', "a.h": "", "b.h": '#include "a.h"'},
        {"a.c": "int a(void) {\n    return b[0]();\n}", "b.c": "const call b[] = {a};"},
    ]
    yield from (f"the check misses the circle in {texts}" for texts in planted_circles if not circle_in(texts))
    for folder in MAY_INCLUDE:
        files = [file for file in sorted((ROOT / folder).rglob("*")) if file.suffix in SOURCES]
        texts = {file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8") for file in files}
        if not texts:
            yield f"{folder} has no sources"
        for path, text in texts.items():
            yield from faults_in(path, text)
        if circle := circle_in(texts):
            yield f"a circle: {circle}"


finish(faults())
