#!/usr/bin/env bash
# Uses vkpool in one of the ways that a project can: consume.sh <way> <source folder> <build folder>
set -euo pipefail
way=$1 source=$2 build=$3
consumers=$source/tests/consumers
prefix=$build/tests/consumers/prefix
work=$build/tests/consumers/$way
rm -rf "$work"
mkdir -p "$work"
cd "$work"

fail() {
    echo "$*" >&2
    exit 1
}

pool_on_both_devices() {
    "$1" swiftshader
    "$1" lavapipe
}

# check_linkage <program> static|shared
check_linkage() {
    local found=static
    if [[ $(readelf --dynamic "$1") == *'[libvkpool.so.2]'* ]]; then
        found=shared
    fi
    [[ $found == "$2" ]] || fail "$1 has the $found library, not the $2 one"
}

build_project() {
    cmake -S "$consumers/$1" -B project "${@:2}"
    cmake --build project
}

# The installed command and example, with the checkout out of reach of any path that they could have kept.
check_package() {
    local root=$1 program page
    for program in "$root"/bin/vkpool "$root"/bin/vkpool-detector; do
        if grep -qF "$source" "$program"; then
            fail "$program names the checkout"
        fi
    done
    diff --recursive --exclude README.md "$source/tests/vectors" "$root/share/vkpool/cases"
    "$root/bin/vkpool" conform "$root/share/vkpool/cases/torchvision/roi_pool-faster-rcnn" --device swiftshader
    "$root/bin/vkpool-detector" --device lavapipe --frames 1 --size 640x360 --out frames
    compgen -G 'frames/*.png' || fail "the example left no picture"
    for page in LICENSE README.md CHANGELOG.md docs; do
        diff --recursive "$source/$page" "$root/share/doc/vkpool/$page"
    done
}

case $way in
install)
    rm -rf "$prefix"
    # Nothing may depend on the prefix that it was installed to.
    cmake --install "$build" --prefix "$work/first"
    mv first "$prefix"
    ;;
loader | volk | cpp)
    build_project "$way" -DCMAKE_PREFIX_PATH="$prefix"
    for kind in static shared; do
        check_linkage "project/${way}_$kind" $kind
        pool_on_both_devices "project/${way}_$kind"
    done
    ;;
pkg_config)
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name vkpool.pc)")
    export PKG_CONFIG_PATH
    compile=("${CC:-cc}" -std=c11 "$consumers/subproject/main.c" "$consumers/host/problem.c")
    compile+=(${VULKAN_SDK:+"-I$VULKAN_SDK/include"})
    # The flags are quoted for a shell.
    eval "shared=($(pkg-config --cflags --libs vkpool)) static=($(pkg-config --static --cflags --libs vkpool))"
    # shellcheck disable=SC2154
    "${compile[@]}" -o shared "${shared[@]}" -Wl,-rpath,"$PKG_CONFIG_PATH/.."
    # shellcheck disable=SC2154
    "${compile[@]}" -o static "${static[@]/#-lvkpool/-l:libvkpool.a}"
    for kind in static shared; do
        check_linkage $kind $kind
        pool_on_both_devices ./$kind
    done
    ;;
add_subdirectory)
    build_project subproject -DVKPOOL_SOURCE="$source"
    check_linkage project/subproject static
    pool_on_both_devices project/subproject
    ;;
fetch_content)
    # The working tree as a repository, which holds uncommitted changes too.
    git init --quiet --initial-branch main origin
    cp -r "$source"/{CMakeLists.txt,LICENSE,include,shaders,src,tools} origin
    git -C origin add --all
    git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m tree
    build_project subproject -DVKPOOL_URL="file://$work/origin" -DBUILD_SHARED_LIBS=ON -DVKP_SHADERS_FROM="$build"
    check_linkage project/subproject shared
    pool_on_both_devices project/subproject
    ;;
tarball)
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B .
    mkdir root
    tar --extract --file vkpool-*.tar.gz --directory root --strip-components 1
    check_package root
    ;;
debian)
    cpack --config "$build/CPackConfig.cmake" -G DEB -B .
    [[ $(dpkg-deb --field vkpool_*.deb Depends) == *libc6* ]] || fail "the package states no dependencies"
    dpkg-deb --extract vkpool_*.deb root
    check_package root/usr
    ;;
*)
    fail "there is no way '$way'"
    ;;
esac
