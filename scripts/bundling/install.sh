#!/bin/sh
# Adds bpe-viz to your applications menu, and makes .bpeviz files open with it.
# The app stays in this folder, so move the folder first. `./install.sh --remove` undoes it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/bpe-viz.desktop
type=$data/mime/packages/bpe-viz.xml
icon=$data/icons/hicolor/scalable/apps/bpe-viz.svg
command=$HOME/.local/bin/bpe-viz

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$type" "$icon"
    [ "$(readlink "$command")" != "$here/bpe-viz" ] || rm "$command"
    outcome="bpe-viz is out of your menu. You can delete this folder."
else
    mkdir -p "${entry%/*}" "${type%/*}" "${icon%/*}" "${command%/*}"
    cp "$here/_internal/bpe_viz/resources/icons/bpe-viz.svg" "$icon"
    # A command of that name that pip installed is left alone.
    if [ -L "$command" ] || [ ! -e "$command" ]; then ln -sf "$here/bpe-viz" "$command"; fi
    # A desktop entry is unescaped twice: as a value, and then as a command.
    program=$(printf %s "$here/bpe-viz-gui" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    cat > "$entry" <<END
[Desktop Entry]
Type=Application
Name=bpe-viz
Comment=Watch byte-pair encoding count, pick and merge
Exec="$program" %f
Icon=bpe-viz
Categories=Education;
MimeType=application/x-bpe-viz;
END
    cat > "$type" <<END
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bpe-viz">
    <comment>bpe-viz project</comment>
    <icon name="bpe-viz"/>
    <glob pattern="*.bpeviz"/>
  </mime-type>
</mime-info>
END
    outcome="bpe-viz is in your applications menu, and opens .bpeviz files."
fi
if command -v update-mime-database > /dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database > /dev/null; then update-desktop-database "${entry%/*}"; fi
echo "$outcome"
