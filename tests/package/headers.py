"""Each public header compiles alone, as C11 and as C++17, with and without VK_NO_PROTOTYPES."""

import itertools
import os
import subprocess

from project import CC, HEADERS, INCLUDES, finish, output_of

LANGUAGES = [[CC, "-xc", "-std=c11"], [os.environ.get("CXX", "c++"), "-xc++", "-std=c++17"]]
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]


def faults():
    if not HEADERS:
        yield "there are no headers"
    for header in HEADERS:
        # Twice, for the include guard; and a translation unit may not be empty.
        text = f"#include <vkpool/{header.name}>\n" * 2 + "typedef int not_empty;\n"
        for language, defines in itertools.product(LANGUAGES, [[], ["-DVK_NO_PROTOTYPES"]]):
            if subprocess.run([*language, *STRICT, *defines, *INCLUDES, "-"], input=text, text=True).returncode:
                yield f"{header.name} does not compile with {' '.join(language + defines)}"
        needs_vulkan = "vulkan_core.h" in output_of(*LANGUAGES[0], "-M", *INCLUDES, "-", text=text)
        if needs_vulkan and not header.name.startswith("vulkan"):
            yield f"{header.name} needs the Vulkan headers"


finish(faults())
