#!/bin/sh
# Installs the system packages behind the named programs, for those that are not on PATH.
#
#     scripts/install-tools.sh verilator c++ yosys
set -eu

# A program, then its packages for apt-get, dnf, pacman and brew, joined by commas. `-` means that we know of none.
PACKAGES='
verilator         verilator      verilator      verilator  verilator
c++               g++            gcc-c++        gcc        -
yosys             yosys          yosys          yosys      yosys
iverilog          iverilog       iverilog       iverilog   icarus-verilog
nextpnr-ice40     nextpnr-ice40  nextpnr        -          -
icepack           fpga-icestorm  icestorm       -          -
python3-venv      python3-venv   python3        python     python
dot               graphviz       graphviz       graphviz   graphviz
chromium          chromium       chromium       chromium   -
glslangValidator  glslang-tools  glslang        glslang    glslang
glslc             glslc          glslc          shaderc    shaderc
mlir-translate-22 mlir-22-tools  -              -          -
clang             clang-19       clang          clang      llvm
clang-16          clang-16       -              -          -
clang-19          clang-19       -              -          -
clang-22          clang-22       -              -          -
csmith            csmith,libcsmith-dev csmith,csmith-devel - csmith
nix-instantiate   nix-bin        nix            nix        -
'

# `clang` stands for any clang from version 16 on, with or without the version in its name.
is_here() {
    [ "$1" = clang ] || { command -v "$1" > /dev/null; return; }
    for name in "${CLANG:-clang}" $(seq -f clang-%g 16 40); do
        version=$("$name" -dumpversion 2> /dev/null) && [ "${version%%.*}" -ge 16 ] && return
    done
    return 1
}

missing=
for program in "$@"; do
    is_here "$program" || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

give_up() {
    echo "Missing:$missing. $1 Install by hand, and run this again." >&2
    exit 3
}

column=1
manager=
for candidate in apt-get dnf pacman brew; do
    column=$((column + 1))
    if command -v "$candidate" > /dev/null; then
        manager=$candidate
        break
    fi
done
[ -n "$manager" ] || give_up "None of apt-get, dnf, pacman and brew is here."

packages=
for program in $missing; do
    package=$(echo "$PACKAGES" | awk -v name="$program" -v at="$column" '$1 == name { print $at }')
    [ "${package:--}" != - ] || give_up "We know no $manager package for $program."
    packages="$packages $(echo "$package" | tr , ' ')"
done

as_root=
if [ "$manager" != brew ] && [ "$(id -u)" != 0 ]; then
    command -v sudo > /dev/null || give_up "Installing needs root, and there is no sudo."
    as_root=sudo
fi

announce_and_run() {
    echo "+ $*"
    "$@"
}

echo "Missing:$missing. Installing with $manager:$packages"
# shellcheck disable=SC2086  # The lists are meant to split into words.
case $manager in
    apt-get)
        announce_and_run $as_root apt-get update -q
        announce_and_run $as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -q --no-install-recommends $packages
        ;;
    dnf) announce_and_run $as_root dnf install -y $packages ;;
    pacman) announce_and_run $as_root pacman -S --needed --noconfirm $packages ;;
    brew) announce_and_run brew install $packages ;;
esac
