# loraparse treebank respell TREEBANK --rules portuguese-galician
#
# Portuguese in the standard spelling of Galician. Case is ignored in matching, and the word's capitals are kept.
respell:
  # Words with these UPOS tags are not respelled.
  keep: PROPN PUNCT SYM X

  # Whole words, and contractions. No pattern is applied to these.
  words: {
    # Articles, pronouns and determiners
    uma: unha, umas: unhas, alguma: algunha, algumas: algunhas, nenhum: ningún, nenhuma: ningunha, algum: algún,
    alguém: alguén, ninguém: ninguén, ele: el, esse: ese, isso: iso, aquele: aquel, sua: súa, suas: súas, tua: túa,
    tuas: túas, duas: dúas, dois: dous, três: tres, tudo: todo, qual: cal, quais: cales, qualquer: calquera,
    muito: moito, muita: moita, muitos: moitos, muitas: moitas, você: vostede, vocês: vostedes, mim: min,
    # Other function words
    não: non, mas: pero, mais: máis, também: tamén, já: xa, ainda: aínda, depois: despois, hoje: hoxe, ontem: onte,
    assim: así, sim: si, tão: tan, então: entón, até: ata, após: tras, enquanto: mentres, quase: case, porém: porén,
    ali: alí, aqui: aquí, além: alén, amanhã: mañá, embora: aínda, através: través, apesar: malia,
    # Irregular verbs
    há: hai, são: son, têm: teñen, vêm: veñen, vem: vén, vão: van, faz: fai, fazer: facer, fez: fixo, fazem: fan,
    diz: di, dizer: dicir, dizem: din, disse: dixo, quer: quere, foram: foron, teve: tivo, esteve: estivo,
    houve: houbo, pôde: puido, quis: quixo, pôs: puxo, veio: veu, fosse: fose, seria: sería, dão: dan, hão: han,
    # Nouns and adjectives that the patterns would get wrong
    homem: home, homens: homes, governo: goberno, livro: libro, livros: libros, livre: libre, povo: pobo, mão: man,
    mãos: mans, irmão: irmán, mãe: nai, pão: pan, cidadão: cidadán, cidadãos: cidadáns, pessoa: persoa,
    pessoas: persoas, coisa: cousa, coisas: cousas, água: auga, língua: lingua, bom: bo, milhões: millóns,
    # Contractions
    à: á, às: ás, pelo: polo, pela: pola, pelos: polos, pelas: polas, numa: nunha, numas: nunhas, duma: dunha,
    dele: del, nele: nel, àquele: aquel, àquela: aquela, daquele: daquel, naquele: naquel,
  }

  # [regular expression, replacement, optional UPOS tags], applied in order to every word that is not listed above.
  patterns:
    # Verb endings
    - ['(?<=r|st)ão$', án, VERB AUX]
    - ['([aei])ram$', '\1ron', VERB AUX]
    - ['av(a|as|am|amos)$', 'ab\1', VERB AUX]
    - ['(?<=[aei]r|[^aeiou])i(a|am)$', 'í\1', VERB AUX]
    - ['^(ha|de|escre)v', '\1b', VERB AUX]
    - ['õem?$', ón, VERB AUX]
    # Nasal endings
    - ['ç(ão|ões)$', 'ci\1']
    - ['(?<=s)(ão|ões)$', 'i\1']
    - ['ões$', óns]
    - ['(ães|ãos)$', áns]
    - ['ão$', ón]
    - ['ã(s?)$', 'á\1']
    - ['gem$', xe, NOUN]
    - ['gens$', xes, NOUN]
    - ['m$', n]
    # Suffixes
    - ['ável$', able]
    - ['áveis$', ables]
    - ['ível$', ible, ADJ]
    - ['íveis$', ibles, ADJ]
    - ['ária(s?)$', 'aria\1']
    - ['ário(s?)$', 'ario\1']
    - ['óri([oa]s?)$', 'ori\1']
    - ['éri([oa]s?)$', 'eri\1']
    - ['ência', encia]
    - ['ância', ancia]
    - ['ípio', ipio]
    - ['íci([oa]s?)$', 'ici\1']
    - ['(log|graf|nom)ia(s?)$', '\1ía\2', NOUN]
    - ['^dia(s?)$', 'día\1']
    # Consonants
    - [lh, ll]
    - [nh, ñ]
    - [ss, s]
    - [ç, z]
    - ['z(?=[eiéíê])', c]
    - ['j|g(?=[eiéíê])', x]
    - ['qu(?=[aáoó])', c]
    # Accents that Galician does not use
    - ['[âàã]', á]
    - [ê, é]
    - ['[ôõ]', ó]

  # Applied last to each multiword token: Galician joins a clitic to its verb.
  multiword_tokens:
    - ['(?<=\w)-(?=\w)', '']
