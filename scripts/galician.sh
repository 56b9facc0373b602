#!/usr/bin/env bash
# Make Spanish and Portuguese training data for Galician, and compare the parsers that it gives.
#
#     scripts/galician.sh FOLDER [options of `loraparse experiment`]
#
# Treebanks are looked for in $LORAPARSE_DATA, an absolute path, and otherwise downloaded. Run it again to resume.
set -euo pipefail
mkdir -p "${1:?Give a folder to work in.}/data" && cd "$1" && shift

make_file() { [ -e "data/$1.conllu" ] || loraparse treebank "${@:2}" --output "data/$1.conllu"; }

# The two sources are of one size, so that neither outweighs the other.
make_file es combine UD_Spanish-GSD --split dev
make_file pt sample UD_Portuguese-Bosque --words 37000
make_file pt-respelled respell data/pt.conllu --rules portuguese-galician
make_file pt-adapted relabel data/pt-respelled.conllu --rules reflexives-to-expl
make_file es-adapted relabel data/es.conllu --rules reflexives-to-expl

loraparse experiment transfer/galician --output results "$@"
