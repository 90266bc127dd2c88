#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to CTest, such as -R kernels.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

install_missing build devices tests
configure build -DVKP_BUILD_TESTS=ON
cmake --build build -j "$JOBS"
# The slowest runs of the cases are left to CI, unless they are asked for.
(($# > 0)) || set -- --label-exclude liberties
run_tests build "$@"
report_tests
