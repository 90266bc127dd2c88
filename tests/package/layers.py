"""Includes point only the way of the layers, and no framework is named below the front ends."""

import posixpath
import re

from project import HEADERS, ROOT, finish

FRAMEWORKS = re.compile(
    r"torch|darknet|nnapi|cldnn|onnx|detectron|openvino|caffe|tensorflow|compute library|(?<![a-z])acl(?![a-z])",
    re.IGNORECASE,
)
# What each folder may include, beside itself, the system's headers and the public headers of operators.
MAY_INCLUDE = {
    "include/vkpool": {"front-end API", "Vulkan API", "Vulkan"},
    "src/core": set(),
    "src/frontends": {"src/core", "front-end API"},
    "src/reference": {"src/core"},
    "src/kernels": {"src/core", "shaders"},
    "src/vulkan": {"src/core", "src/kernels", "Vulkan API", "Vulkan"},
    "shaders": {"src/core", "src/kernels"},
    "tools": {"front-end API", "Vulkan API", "Vulkan"},
}
BELOW_FRONT_ENDS = ("src/core", "src/reference", "src/kernels", "src/vulkan", "shaders")
SYSTEM_HEADERS = re.compile(r"windows\.h|dlfcn\.h|pthread\.h|unistd\.h|sys/.*")
PLATFORM_FILE = "src/vulkan/platform.c"
SOURCES = {".c", ".h", ".glsl", ".comp", ".vert", ".frag"}


def folder_of(path):
    return next((folder for folder in MAY_INCLUDE if path.startswith(folder + "/")), posixpath.dirname(path))


def kind_of(path, included):
    """What `path` takes by including `included`; None for what anyone may take."""
    for start in (posixpath.dirname(path), "include", "src", "shaders", "tools", "tests", ""):
        target = posixpath.normpath(posixpath.join(start, included))
        if ROOT / target in HEADERS:
            name = posixpath.basename(target)
            return "Vulkan API" if name.startswith("vulkan") else "front-end API" if FRAMEWORKS.search(name) else None
        if (ROOT / target).is_file():
            return folder_of(target)
    return "Vulkan" if re.match(r"vulkan/|volk", included) else None


def faults_in(path, text):
    folder = folder_of(path)
    for included in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', text, re.MULTILINE):
        if kind_of(path, included) not in {None, folder, *MAY_INCLUDE[folder]}:
            yield f"{path} may not include {included}"
        if folder != "tools" and path != PLATFORM_FILE and SYSTEM_HEADERS.fullmatch(included):
            yield f"{path} includes {included}, which belongs in {PLATFORM_FILE}"
    if folder in BELOW_FRONT_ENDS and (name := FRAMEWORKS.search(path + text)):
        yield f"{path} names the framework {name[0]}"


def faults():
    planted = {
        "src/core/a.c": '#include "kernels/schedule.h"',
        "src/kernels/a.c": "#include <vulkan/vulkan_core.h>",
        "src/reference/a.c": "#include <vkpool/vulkan.h>",
        "src/vulkan/a.c": "#include <dlfcn.h>",
        "shaders/a.comp": "// As Darknet does.",
        "tools/a/a.c": '#include "../../src/core/fail.h"',
    }
    yield from (f"the check misses {text}" for path, text in planted.items() if not list(faults_in(path, text)))
    for folder in MAY_INCLUDE:
        files = [file for file in sorted((ROOT / folder).rglob("*")) if file.suffix in SOURCES]
        if not files:
            yield f"{folder} has no sources"
        for file in files:
            yield from faults_in(file.relative_to(ROOT).as_posix(), file.read_text(encoding="utf-8"))


finish(faults())
