#!/bin/sh
# Adds ML Playground to this user's menu and opens its files with it. The program stays in this
# folder, so run this again after moving it. With --remove, it takes the entries away.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/ml-playground.desktop
types=$share/mime/packages/ml-playground.xml
icon=$share/icons/hicolor/scalable/apps/ml-playground.svg

if [ "${1:-}" = --remove ]; then
    rm -f -- "$entry" "$types" "$icon"
    said="ML Playground is no longer in the menu."
else
    mkdir -p -- "${entry%/*}" "${types%/*}" "${icon%/*}"
    cp -- "$here/ml-playground.xml" "$types"
    cp -- "$here/ml-playground.svg" "$icon"
    # A desktop entry is unescaped twice: as a string, and then as a command.
    program=$(printf '%s' "$here/playground" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/ml-playground.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    said="ML Playground is in the menu, under Education."
fi
# A desktop without these programs reads the files directly.
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
echo "$said"
