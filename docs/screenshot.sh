#!/bin/sh
# Makes docs/screenshot.png: the sample in a real xterm, at the function that makes it slow.
# Needs build/prentice, and Debian's xvfb, xauth, xterm, xdotool, imagemagick and fonts-dejavu-core.
set -eu
cd "$(dirname "$0")/.."
[ "${1:-}" = inside ] || exec xvfb-run -a -s '-screen 0 1920x1200x24' sh docs/screenshot.sh inside

env -u NO_COLOR LC_ALL=C.UTF-8 XDG_CONFIG_HOME=/nonexistent \
    xterm -tn xterm-256color -fa 'DejaVu Sans Mono' -fs 10 -bg '#14171c' -fg '#d8dade' -b 10 -bw 0 \
    -xrm 'XTerm*forceBoxChars: true' -geometry 160x40+0+0 -e build/prentice samples/heat/perf &
terminal=$!
trap 'kill $terminal' EXIT
window=$(timeout 20 xdotool search --sync --onlyvisible --pid $terminal)
xdotool mousemove 5 5
sleep 2
xdotool key j
sleep 1
import -window "$window" -strip PNG8:docs/screenshot.png
