# Shared by the scripts beside it, which source it: what the project needs, installing what is missing, and building.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

JOBS=$(getconf _NPROCESSORS_ONLN)
PATH=${VULKAN_SDK:+$VULKAN_SDK/bin:}$PATH

has_program() {
    local name
    for name; do
        command -v "$name" >/dev/null && return
    done
    return 1
}

has_header() {
    local name
    for name; do
        [[ -n ${VULKAN_SDK:-} && -f $VULKAN_SDK/include/$name ]] && return
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$name" | "${CC:-cc}" -E - >/dev/null 2>&1 && return
    done
    return 1
}

has_file() {
    local pattern
    for pattern; do
        compgen -G "$pattern" >/dev/null && return
    done
    return 1
}

# Each row is a Debian package, what it is called elsewhere, and a command that succeeds if it is there already.
needs_of() {
    case $1 in
    build)
        cat <<'ROWS'
gcc                      | a C11 compiler            | has_program "${CC:-cc}"
libc6-dev                | the C library's headers   | has_header stdio.h
cmake                    | CMake 3.21 or later       | has_program cmake
ninja-build              | Ninja or Make             | has_program ninja make
libvulkan-dev            | the Vulkan headers        | has_header vulkan/vulkan_core.h
libvulkan-volk-dev       | volk                      | has_header volk.c volk/volk.c
glslang-tools            | glslang                   | has_program glslangValidator glslang
spirv-tools              | SPIRV-Tools               | has_program spirv-val
libjpeg-dev              | libjpeg-turbo             | has_header jpeglib.h
libpng-dev               | libpng                    | has_header png.h
libexif-dev              | libexif                   | has_header libexif/exif-data.h
ROWS
        ;;
    devices)
        cat <<'ROWS'
mesa-vulkan-drivers      | Mesa's lavapipe           | has_file '/usr/share/vulkan/icd.d/lvp_icd*.json'
chromium-common          | Chromium's SwiftShader    | has_file '/usr/lib*/chromium*/vk_swiftshader_icd.json' /opt/google/chrome/vk_swiftshader_icd.json
librenderdoc-dev         | RenderDoc's header        | has_header renderdoc_app.h
ROWS
        ;;
    tests)
        cat <<'ROWS'
vulkan-validationlayers  | the validation layer      | has_file {/usr,"${VULKAN_SDK:-/usr}"}/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
libcmocka-dev            | cmocka                    | has_header cmocka.h
libdrm-dev               | libdrm's headers          | has_header libdrm/i915_drm.h
python3                  | Python 3                  | has_file /usr/bin/python3
python3-numpy            | NumPy                     | /usr/bin/python3 -c 'import numpy'
renderdoccmd             | RenderDoc                 | has_program renderdoccmd
python3-renderdoc        | RenderDoc's Python module | /usr/bin/python3 -c 'import renderdoc'
g++                      | a C++17 compiler          | has_program "${CXX:-c++}"
git                      | Git                       | has_program git
pkgconf                  | pkg-config                | has_program pkg-config
dpkg-dev                 | dpkg's build tools        | has_program dpkg-shlibdeps
file                     | file                      | has_program file
ROWS
        ;;
    lint)
        cat <<'ROWS'
clang                    | Clang                     | has_program clang
clang-format             | clang-format              | has_program clang-format
clang-tidy               | clang-tidy                | has_program clang-tidy
shellcheck               | ShellCheck                | has_program shellcheck
python3-venv             | Python's venv module      | /usr/bin/python3 -c 'import ensurepip'
ROWS
        ;;
    ci)
        cat <<'ROWS'
libclang-rt-dev          | Clang's sanitizers        | has_file "$(clang -print-resource-dir)/lib/*/libclang_rt.asan*"
ninja-build              | Ninja                     | has_program ninja
gcc-mingw-w64-x86-64-win32 | MinGW-w64               | has_program x86_64-w64-mingw32-gcc
gcc-aarch64-linux-gnu    | GCC for AArch64           | has_program aarch64-linux-gnu-gcc
libc6-dev-arm64-cross    | the C library for AArch64 | has_file /usr/aarch64-linux-gnu/include/stdio.h
ROWS
        ;;
    esac
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs what the named groups lack, or says what to install and fails.
install_missing() {
    local group package what probe packages=() names=()
    for group; do
        while IFS='|' read -r package what probe; do
            if ! eval "$probe" >/dev/null 2>&1 </dev/null; then
                read -r package <<<"$package"
                read -r what <<<"$what"
                packages+=("$package")
                names+=("  $what (on Debian: $package)")
            fi
        done < <(needs_of "$group")
    done
    if ((${#packages[@]} == 0)); then
        echo "Nothing to install for: $*."
        return
    fi
    if has_program apt-get && { ((EUID == 0)) || has_program sudo; }; then
        echo "Installing what is missing: ${packages[*]}"
        # One unreachable source fails the update, though the others may have every package.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" &&
            return
    fi
    printf '%s\n' "Please install these, and run this again:" "${names[@]}" >&2
    return 1
}

# configure <folder> [<CMake option>...]
configure() {
    local folder=$1 generator=()
    shift
    if [[ ! -f $folder/CMakeCache.txt ]] && has_program ninja; then
        generator=(-G Ninja)
    fi
    cmake -S . -B "$folder" "${generator[@]}" "$@"
}

passed=0
failed=0

# run_tests <folder> [<CTest option>...]: adds to `passed` and `failed`. A run without tests counts as a failure.
run_tests() {
    local folder=$1 summary='([0-9]+) tests failed out of ([0-9]+)'
    shift
    ctest --test-dir "$folder" -j "$JOBS" --output-on-failure --no-tests=error "$@" | tee "$folder/ctest.log" || true
    if [[ $(grep -E "^[0-9]+% tests passed" "$folder/ctest.log" | tail -n 1) =~ $summary ]]; then
        failed=$((failed + BASH_REMATCH[1]))
        passed=$((passed + BASH_REMATCH[2] - BASH_REMATCH[1]))
    else
        failed=$((failed + 1))
    fi
}

report_tests() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
