#!/usr/bin/env bash
# Give Scandinavian treebanks Faroese inflection, and compare the parsers trained with and without it.
#
#     scripts/faroese.sh FOLDER zero-shot|few-shot [options of `loraparse experiment`]
#
# The table is $LORAPARSE_CORPORA/unimorph/fao/fao, from https://github.com/unimorph/fao. Treebanks are looked for in
# $LORAPARSE_DATA, and otherwise downloaded. Both are absolute paths. Run it again to resume.
set -euo pipefail
setup=${2:?Give a folder to work in, and zero-shot or few-shot.}
mkdir -p "$1/data" && cd "$1" && shift 2

make_file() { [ -e "data/$1.conllu" ] || loraparse treebank "${@:2}" --output "data/$1.conllu"; }

[ -e inflector/inflector.json ] ||
    loraparse treebank train-inflector "${LORAPARSE_CORPORA:?}/unimorph/fao/fao" --output inflector --overwrite
plain=() inflected=()
for name in Norwegian-Nynorsk Swedish-Talbanken Icelandic-GC; do
    make_file "$name" combine "UD_$name" --split dev
    make_file "$name-inflected" inflect "data/$name.conllu" --inflector inflector
    plain+=("data/$name.conllu") inflected+=("data/$name-inflected.conllu")
done
make_file relatives combine "${plain[@]}"
make_file relatives-inflected combine "${inflected[@]}"

loraparse experiment "transfer/faroese-$setup" --output "results-$setup" "$@"
