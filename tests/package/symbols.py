"""The libraries define no name but their own, keep no global state, and need only the C library."""

import re
import sys

from project import finish, output_of, public_functions

SYSTEM_LIBRARIES = re.compile(r"(libc|libm|libdl|libpthread|ld-linux[\w-]*)\.so")
# The library never prints, aborts or exits.
FORBIDDEN_CALLS = re.compile(r"_*(v?f?printf(_chk)?|f?puts|putchar|perror|abort|exit|assert_fail|stdout|stderr)")


def names(library, *options):
    lines = output_of("nm", "--portability", *options, library).splitlines()
    return {line.split()[0].split("@")[0] for line in lines if line and not line.endswith(":")}


def static_faults(library):
    for name in sorted(names(library, "--extern-only", "--defined-only")):
        if not name.startswith("vkp_"):
            yield f"the static library defines {name}"
    # Tables of pointers lie in .data.rel.ro, which is read-only once the program is loaded.
    writable = re.compile(r" O (\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*)\S*\s.*\s(\S+)$", re.MULTILINE)
    for _, name in writable.findall(output_of("objdump", "--syms", library)):
        yield f"{name} is global state"


def shared_faults(library):
    exported, declared = names(library, "--dynamic", "--defined-only"), set(public_functions())
    yield from (f"{name} is exported, but no public header declares it" for name in sorted(exported - declared))
    yield from (f"{name} is declared, but not exported" for name in sorted(declared - exported))
    yield from (f"{name} lacks the prefix" for name in sorted(exported) if not name.startswith("vkp_"))
    for name in sorted(names(library, "--dynamic", "--undefined-only")):
        if name.startswith(("vk", "volk")) or FORBIDDEN_CALLS.fullmatch(name):
            yield f"the shared library uses {name}"

    dynamic = output_of("objdump", "--private-headers", library)
    if re.findall(r"SONAME\s+(\S+)", dynamic) != ["libvkpool.so.2"]:
        yield "the soname is not libvkpool.so.2"
    for needed in re.findall(r"NEEDED\s+(\S+)", dynamic):
        if not SYSTEM_LIBRARIES.match(needed):
            yield f"the shared library needs {needed}"


finish([*static_faults(sys.argv[1]), *shared_faults(sys.argv[2])])
