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

# Clang's own command lines, for every file once.
configure build-lint -DCMAKE_C_COMPILER=clang -DVKP_BUILD_TESTS=ON >/dev/null
sources '*.c' '*.cpp' | xargs -P "$JOBS" -n 1 clang-tidy -p build-lint --quiet 2>&1 |
    sed -E '/^[0-9]+ warnings? generated/d' || status=1
exit $status
