#!/usr/bin/env bash
# Installs what is missing, builds, and runs the example detector. Arguments go to it, such as --device swiftshader.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

install_missing build
install_missing devices || echo "Going on without them: any Vulkan driver will do."
configure build
cmake --build build -j "$JOBS" --target vkpool_all_tools
build/bin/vkpool-detector --out out "$@"
