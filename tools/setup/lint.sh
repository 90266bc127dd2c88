#!/usr/bin/env bash
# Checks the format of every source file, and lints it. With --fix it only rewrites the format.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

sources() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

install_missing build tests lint
python_tools=build-lint/venv/bin
if [[ ! -x $python_tools/ruff || ! -x $python_tools/mypy ]]; then
    echo "Installing ruff and mypy into build-lint/venv"
    /usr/bin/python3 -m venv build-lint/venv
    $python_tools/pip install --quiet --requirement tools/setup/lint-requirements.txt
fi

mapfile -t formatted < <(sources '*.[ch]' '*.cpp' '*.glsl' '*.comp' '*.vert' '*.frag')
if [[ ${1:-} == --fix ]]; then
    clang-format -i "${formatted[@]}"
    $python_tools/ruff format
    exit
fi

status=0
clang-format --dry-run --Werror "${formatted[@]}" || status=1
$python_tools/ruff format --check || status=1
$python_tools/ruff check || status=1
# Each folder of scripts is a program of its own.
for folder in $(sources 'tools/*.py' | xargs dirname | sort -u); do
    $python_tools/mypy --config-file .mypy.ini "$folder" || status=1
done
sources '*.sh' .ci/run | xargs shellcheck --external-sources || status=1

tidy() {
    xargs -P "$JOBS" -I {} clang-tidy --quiet {} "$@" 2>&1 | sed -E '/^[0-9]+ warnings? generated/d'
}

configure build-lint -DCMAKE_C_COMPILER=clang -DVKP_BUILD_TESTS=ON >/dev/null
sources '*.c' ':!tests/consumers' | tidy -p build-lint || status=1
# The consumers are projects of their own.
sources 'tests/consumers/*.c' | tidy -- -std=c11 -Iinclude || status=1
sources 'tests/consumers/*.cpp' | tidy -- -std=c++17 -Iinclude || status=1
exit $status
