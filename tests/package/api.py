"""Compares the public API of a build with api.txt, or with --record writes that file."""

import argparse
import difflib
import re
import tempfile
from pathlib import Path

from project import CC, HEADERS, INCLUDE_ALL, INCLUDES, finish, output_of, public_declarations, public_functions

RECORD = Path(__file__).with_name("api.txt")
HEADING = (
    "# The public API, with the layouts of 64-bit targets. Adding is safe; changing or removing a line breaks users."
)
NOT_CONSTANTS = re.compile(r"VKP_(API|BEGIN_DECLARATIONS|END_DECLARATIONS|VERSION_MINOR|VERSION_PATCH)")

# Prints what only the library knows: the stable names, the operators and their keys.
PRINT_TABLES = r"""
static void print_key(const char *owner, const vkp_key_info *key) {
    printf("key %s %s: type %d, default %s", owner, key->name, key->type, key->required ? "-" : key->default_text);
    for (const char *const *choice = key->choices; choice && *choice; choice++) {
        printf(" |%s", *choice);
    }
    printf("\n");
}

static void print_tables(void) {
    for (uint32_t i = 0; vkp_shared_key_at(i); i++) {
        print_key("*", vkp_shared_key_at(i));
    }
    for (uint32_t i = 0; vkp_operator_at(i); i++) {
        const vkp_operator_info *op = vkp_operator_at(i);
        printf("operator %s%s\n", op->name, op->has_backward ? ", backward" : "");
        for (uint32_t k = 0; vkp_operator_key_at(op, k); k++) {
            print_key(op->name, vkp_operator_key_at(op, k));
        }
    }
}
"""
NAMED_BY = {
    "vkp_status": "vkp_status_name",
    "vkp_error_id": "vkp_error_id_name",
    "vkp_type": "vkp_type_name",
    "vkp_role": "vkp_role_name",
}


def enum_statements(declarations):
    for enum, body in re.findall(r"enum (\w+) \{(.*?)\}", declarations):
        for name in re.findall(r"(?:^|,)\s*(\w+)", body):
            text = f"{NAMED_BY[enum]}({name})" if enum in NAMED_BY and not name.endswith("MAX_ENUM") else '""'
            yield f'printf("enum {enum} {name} = %lld %s\\n", (long long){name}, {text});'


def struct_statements(declarations):
    for struct, body in re.findall(r"struct (\w+) \{(.*?)\}", declarations):
        yield f'printf("struct {struct}: %zu bytes, aligned to %zu\\n", sizeof({struct}), _Alignof({struct}));'
        for member in filter(None, map(str.strip, body.split(";"))):
            plain = re.sub(r"\[.*?\]", "", member)
            for name in re.findall(r"\(\*(\w+)\)", plain) or re.findall(r"(\w+)\s*(?:,|$)", plain):
                yield f'printf("field {struct}.{name} at %zu: {member}\\n", offsetof({struct}, {name}));'


def macro_statements():
    for header in HEADERS:
        for name in re.findall(r"^#define (VKP_\w+) ", header.read_text(encoding="utf-8"), re.MULTILINE):
            if not NOT_CONSTANTS.fullmatch(name):
                yield f'printf("macro {name} = %.17g\\n", (double)({name}));'


def describe(library):
    declarations = public_declarations()
    statements = [*enum_statements(declarations), *struct_statements(declarations), *macro_statements()]
    program = (
        f"#include <stdio.h>\n{INCLUDE_ALL}{PRINT_TABLES}int main(void) {{ {''.join(statements)} print_tables(); }}"
    )
    with tempfile.TemporaryDirectory() as folder:
        output_of(CC, *INCLUDES, "-o", f"{folder}/api", "-xc", "-", "-xnone", library, "-lm", text=program)
        lines = output_of(f"{folder}/api").splitlines()
    lines += [f"function {name}: {prototype}" for name, prototype in public_functions().items()]
    lines += re.findall(r"typedef [^;{]*\(\*\w+\)[^;]*", declarations)
    # Blanks around expanded macros differ between compilers.
    return [HEADING, *sorted(re.sub(r"(?<=[(\[]) | (?=[)\],])", "", line.strip()) for line in lines)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("library")
    arguments = parser.parse_args()
    built = describe(arguments.library)
    if arguments.record:
        RECORD.write_text("\n".join(built) + "\n", encoding="utf-8")
    recorded = RECORD.read_text(encoding="utf-8").splitlines()
    changes = list(difflib.unified_diff(recorded, built, "api.txt", "this build", lineterm="", n=0))
    finish(changes and [*changes, "If the API only grew, record it: cmake --build build --target record_api"])


main()
