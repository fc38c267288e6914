#!/bin/sh
# Takes examples/gcd.mlir to FOLDER/board.bin, a bitstream for the iCEstick.
#
#     flow.sh SHAKEDOWN FOLDER
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
"$1" build "$here/../gcd.mlir" --period 83.333 -o "$2/gcd.sv" --constraint "$2/clock.pcf"
cd "$2"
cat "$here/icestick.pcf" clock.pcf > board.pcf
yosys -q -p 'synth_ice40 -top board -json board.json' gcd.sv "$here/board.sv"
nextpnr-ice40 --quiet --hx1k --package tq144 --json board.json --pcf board.pcf --asc board.asc \
    --log nextpnr.log
icepack board.asc board.bin
grep 'Max frequency' nextpnr.log | tail -n 1
