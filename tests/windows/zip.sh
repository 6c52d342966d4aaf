#!/usr/bin/env bash
# Unpacks the Windows zip and uses it under Wine: the command line's tests, then what is special to Windows.
# It needs `./run test` and `./run package windows` first.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/windows/wine.sh
source "$source/tests/windows/wine.sh"
scratch=$(mktemp -d)
trap 'stop_wine; rm -rf "$scratch"' EXIT
home="$scratch/Мои модели"
mkdir "$home" "$scratch/bin"
cd "$home"
cmake -E tar xf "$source"/build/packages/sinew-*windows*.zip
mv sinew-* 'Программа Sinew'
installed="$home/Программа Sinew"
printf '#!/bin/sh\nexec wine "%s" "$@"\n' "$installed/bin/sinew.exe" >"$scratch/bin/sinew"
chmod +x "$scratch/bin/sinew"
PATH=$scratch/bin:$PATH
native=$source/build/bin/sinew

# fails CODE WORDS ARGUMENT...
fails() {
    local code=0
    sinew "${@:3}" 2>message || code=$?
    if [[ $code != "$1" ]] || ! grep -qF "$2" message; then cat message >&2; return 1; fi
}

needs_only_windows() {
    x86_64-w64-mingw32-objdump -p "$installed"/bin/* | awk '/DLL Name/ { print tolower($3) }' | sort -u >needed
    [[ $(xargs <needed) == 'kernel32.dll msvcrt.dll sinew.dll' ]]
    grep -q jansson "$installed/share/doc/sinew/THIRD-PARTY.txt"
}

exports_the_released_symbols() {
    for library in sinew sinew-runtime; do
        diff <(awk -v name=$library '$1 == "symbol" && $2 == name { print $3 }' "$source/abi.txt" | sort) \
            <(awk '/ @/ { print $1 }' "$installed/lib/$library.def" | sort)
    done
}

rigs_as_linux_does() {
    mkdir -p 'вход/две папки' 'вы ход'
    "$native" generate human --detail 0.4 -o 'вход/две папки/человек.obj'
    sinew rig 'вход\две папки\человек.obj' --motion walk --threads 2 -o "Z:${home//\//\\}\\вы ход\\идёт.glb" >/dev/null
    "$native" rig 'вход/две папки/человек.obj' --motion walk -o linux.glb >/dev/null
    sinew pose 'вы ход\идёт.glb' --clip 0 --time 0.3 -o windows.obj
    "$native" pose linux.glb --clip 0 --time 0.3 -o linux.obj
    # The two C libraries round their sines differently, so a vertex may differ by up to 2 mm.
    paste <(grep '^v ' windows.obj | cut -d ' ' -f 2-4) <(grep '^v ' linux.obj | cut -d ' ' -f 2-4) | awk '
        { gap = sqrt(($1 - $4) ^ 2 + ($2 - $5) ^ 2 + ($3 - $6) ^ 2); if (gap > worst) worst = gap }
        END { print "Windows and Linux differ by at most", worst + 0, "m"; exit NR < 100 || worst > 0.002 }'
    [[ $(ls -A 'вы ход') == идёт.glb ]]
}

follows_references() {
    mkdir -p 'вход/Текстуры'
    cp "$source/tests/fixtures/io/paint.tga" 'вход/Текстуры/краска 1.tga'
    printf 'newmtl m\r\nmap_Kd Текстуры\\краска 1.tga\r\n' >'вход/пятно.mtl'
    printf 'mtllib пятно.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nvt 0 0\r\nusemtl m\r\nf 1/1 2/1 3/1\r\n' >'вход/пятно.obj'
    sinew convert 'вход\пятно.obj' -o spot.glb
    grep -qF image/png spot.glb
    fails 2 'would replace the input' convert 'вход\пятно.obj' -o 'ВХОД/ПЯТНО.OBJ'
}

takes_long_paths_and_wildcards() {
    local long
    long=$(printf 'a long name of a folder %d/' {10..21})
    mkdir -p "$long"
    sinew convert 'вход\пятно.obj' -o "${long//\//\\}spot.ply"
    sinew convert "${long//\//\\}spot.ply" -o 'вход\second.ply'
    sinew convert 'вход\second.ply' -o 'вход\third.ply'
    [[ $(sinew batch convert 'вход\*.ply' -o $'все сразу\\' --quiet | grep -c '"done"') == 2 ]]
    [[ -s 'все сразу/second.glb' && -s 'все сразу/third.glb' ]]
}

says_what_it_lacks() {
    fails 1 studio view linux.glb
    fails 1 studio render linux.glb -o picture.png
    fails 1 'without Draco' convert "$source/tests/fixtures/io/draco.gltf" -o square.glb
    fails 1 'нет.obj' info 'нет.obj'
}

serves_a_program() {
    for pair in tools:sinew runtime:sinew-runtime; do
        x86_64-w64-mingw32-gcc-posix -I "$installed/include" "$source/tests/install/consumer/${pair%:*}.c" \
            "$installed/lib/lib${pair#*:}.dll.a" -o "$installed/bin/consumer.exe"
        wine "$installed/bin/consumer.exe"
    done
    [[ -s tube.glb ]]
}

set -E
trap 'echo "$0: line $LINENO failed" >&2' ERR
needs_only_windows
exports_the_released_symbols
rigs_as_linux_does
follows_references
takes_long_paths_and_wildcards
says_what_it_lacks
serves_a_program
printf '%s\n' contract batch retarget robots | SINEW_TEST_WINE=1 SINEW_SOURCE=$source TMPDIR=$home \
    xargs -P "$(nproc)" -I NAME env "$source/build/tests/test-cli-NAME"
echo "the Windows zip works"
