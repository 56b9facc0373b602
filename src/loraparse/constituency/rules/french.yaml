# loraparse constituency convert TREES --rules french
#
# French Treebank and Sequoia labels to Universal Dependencies. In each list, the first rule that fits is used.
# Both tag sets are read: the short one (N, A, V, C) and the long one (NC, ADJ, VPP, CS).
language: French

names:
  etre: &etre >-
    être été étant suis es est sommes êtes sont étais était étions étiez étaient serai seras sera serons serez seront
    serais serait serions seriez seraient sois soit soyons soyez soient fus fut furent fût
  verbs: &verbs V VINF VPP VPR VS VIMP
  nouns: &nouns N NC NPP
  nominals: &nominals NP N
  clauses: &clauses SENT Sint Ssub Srel VPinf VPpart
  prepositions: &prepositions P P+D P+PRO
  opening: &opening ( [ «
  closing: &closing ) ] »

tags:
  - {label: NPP, upos: PROPN}
  - {label: NC N, word: "% € $", upos: SYM}
  - {label: NC N ADJ A DET D PRO, word: &numbers "0* 1* 2* 3* 4* 5* 6* 7* 8* 9* deux trois quatre cinq six sept huit dix cent mille", upos: NUM}
  - {label: NC N, upos: NOUN}
  - {label: *verbs, upos: VERB}
  - {label: A ADJ ADJWH, upos: ADJ}
  - {label: ADV ADVWH PREF, upos: ADV}
  - {label: D DET DETWH, upos: DET}
  - {label: CL CLS CLO CLR PRO PROREL PROWH P+PRO, upos: PRON}
  - {label: P P+D, upos: ADP}
  - {label: C, parent: COORD, upos: CCONJ}
  - {label: CC, upos: CCONJ}
  - {label: C CS, upos: SCONJ}
  - {label: I, upos: INTJ}
  - {label: ET, upos: X}
  - {label: PONCT, upos: PUNCT}

heads:
  SENT Sint Ssub Srel VPinf VPpart:
    # The predicate of a copula is the head.
    - first: {label: NP AP PP AdP VPpart ADJ A ADV, function: ATS, parent: {has: {label: VN, word: *etre}}}
    - first: VN
    - first: {label: VPP VPR VINF V, unless: {next: VPP}}
    - first: {label: Sint, unless: {function: MOD}}
    - first: {label: NP, unless: {function: MOD}}
    - first: AP VPinf VPpart Ssub Srel
    - first: NP PP COORD AdP Sint
    - first: {unless: PONCT}
    - first: "*"
  VN:
    - last: {label: *verbs}
    - first: VN VPinf VPpart
  NP:
    - first: {label: ADJ A, word: *numbers, next: {word: &months
        janvier février mars avril mai juin juillet août septembre octobre novembre décembre}}
    - first: N NC NPP PRO PROREL PROWH ET CL*
    - first: NP
    - last: A ADJ ADJWH
    - first: AP ADV* VPP
    - first: D DET*
  PP:
    - first: NP VPinf VPpart Ssub Sint AP
    - first: PP AdP
    - first: PRO* P+PRO N NC NPP ADV* ADJ A
    - first: P P+D
  AP:
    - last: A ADJ ADJWH
    - first: AP VPP VPR
    - first: N NC NPP ET ADV
  AdP:
    - last: ADV ADVWH
    - first: AdP NP NC PP
  COORD:
    - first: VN
    - first: {unless: [CC C PONCT ADV AdP, {function: MOD}]}
    - first: {unless: CC C PONCT}
    - first: CC C
  # Compounds, with or without the mark that `prepare --rename` gives them
  N N+ A A+ ADV ADV+ C C+ CL CL+ D D+ ET ET+ I I+ P P+ PRO PRO+ V V+:
    - first: {label: N NC NPP, parent: N N+}
    - first: "*"

relations:
  # Punctuation attaches to the phrase that it introduces or sets off.
  - {label: PONCT, word: *opening, side: right, to_next: {unless: PONCT}, deprel: punct}
  - {label: PONCT, word: *closing, side: right, to_previous: {side: right, previous: {word: *opening}}, deprel: punct}
  - {label: PONCT, word: ", ; :", side: right, to_next: {unless: PONCT}, deprel: punct}
  - {label: PONCT, word: ",", side: left, to_previous: {unless: [PONCT, {function: SUJ}]}, deprel: punct}
  - {label: PONCT, deprel: punct}
  - {parent: ADV ADV+ C C+ CL CL+ D D+ P P+ PRO PRO+, deprel: fixed}

  # Coordination
  - {label: CC, deprel: cc}
  - {label: C, parent: COORD, deprel: cc}
  - {label: COORD, parent: *nominals, previous: AP, has: AP, to_previous: AP, deprel: conj}
  - {label: COORD, side: right, deprel: conj}

  # Verbs and clitics
  - {label: *verbs, word: *etre, parent: VN, head: VPP V, unless: [{head: {word: &moving
      allé allée allés venu venue venus devenu devenue devenus arrivé arrivée arrivés parti partie partis resté restée
      restés né née mort morte décédé intervenu intervenue survenu survenue survenus apparu apparue}}, {after: CLR}],
    deprel: "aux:pass", upos: AUX}
  - {label: *verbs, parent: VN, head: VINF, deprel: "aux:caus", upos: AUX}
  - {label: *verbs, parent: VN VPpart, side: left, deprel: "aux:tense", upos: AUX}
  - {label: VN, head: {function: ATS}, deprel: cop, upos: AUX}
  - {label: CLS, parent: {has: VPP, unless: {has: CLR}}, before: {word: *etre, next: VPP}, deprel: "nsubj:pass"}
  - {label: CLS, deprel: nsubj}
  - {label: CLR, unless: {function: OBJ A_OBJ}, deprel: "expl:pv"}
  - {label: CL CLO CLR, function: OBJ, deprel: obj}
  - {label: CL CLO CLR, function: "A_OBJ DE_OBJ P_OBJ MOD", deprel: iobj}
  - {label: CLO, deprel: "expl:comp"}
  - {label: CL, deprel: nsubj}

  # Other function words
  - {label: CS C, deprel: mark}
  - {label: *prepositions, head: VN VPinf VPpart Ssub Sint, deprel: mark}
  - {label: *prepositions, parent: VPinf, deprel: mark}
  - {label: *prepositions, side: right, to_next: N NC NPP NP, deprel: case}
  - {label: *prepositions, deprel: case}
  - {label: D DET ADJ A, word: *numbers, deprel: nummod}
  - {label: D DET DETWH, side: right, to_next: *nouns, deprel: det}
  - {label: D DET DETWH, deprel: det}
  - {label: ADV ADVWH AdP PREF, deprel: advmod}
  - {label: I, deprel: discourse}

  # Inside nominals
  - {label: NPP, parent: *nominals, head: NPP, deprel: "flat:name"}
  - {label: NPP, parent: *nominals, previous: NPP, to_previous: {label: NPP, unless: {previous: NPP}}, deprel: "flat:name"}
  - {label: ET, head: ET, deprel: "flat:foreign"}
  - {label: NC N, parent: *nominals, word: *numbers, previous: {word: *months}, to_previous: "*", deprel: nmod}
  - {label: A ADJ ADJWH AP, parent: NP N N+ PP, deprel: amod}
  - {label: NP, function: MOD, parent: *nominals, deprel: appos}
  - {label: NP PP N NC NPP ET PRO, parent: NP N N+, deprel: nmod}
  - {label: Srel, deprel: "acl:relcl"}
  - {label: VPpart VPinf VPP VPR Ssub, parent: *nominals, deprel: acl}

  # Inside clauses
  - {label: VPinf Ssub, function: SUJ, deprel: csubj}
  - {function: SUJ, head: {label: VN, has: {word: *etre, next: VPP}, unless: {has: CLR}}, deprel: "nsubj:pass"}
  - {function: SUJ, deprel: nsubj}
  - {function: DIS, deprel: dislocated}
  - {label: Ssub Sint, function: OBJ ATS A_OBJ DE_OBJ, deprel: ccomp}
  - {label: VPinf, function: OBJ A_OBJ DE_OBJ P_OBJ, deprel: xcomp}
  - {function: ATS ATO, deprel: xcomp}
  - {function: OBJ, deprel: obj}
  - {label: PP, function: P_OBJ, has: {word: par}, deprel: "obl:agent"}
  - {label: PP NP, function: A_OBJ DE_OBJ P_OBJ, deprel: "obl:arg"}
  - {label: PP, has: VPinf VPpart Ssub, deprel: advcl}
  - {label: PP, parent: AP AdP, deprel: "obl:arg"}
  - {label: PP NP, head: NP, deprel: nmod}
  - {label: NP, parent: *clauses, next: VN, unless: {function: MOD}, deprel: nsubj}
  - {label: NP, parent: *clauses, previous: VN, unless: {function: MOD}, deprel: obj}
  - {label: PP NP PROREL PROWH P+PRO, deprel: "obl:mod"}
  - {label: VPinf, parent: AP, deprel: xcomp}
  - {label: Ssub VPinf VPpart AP, deprel: advcl}
  - {label: Sint VN, deprel: parataxis}

function_words: {relations: aux cop, keep: conj fixed}

errors:
  attachment:
    PP: PP
    NP: NP
    VP: VN VPinf VPpart
    MD: AP AdP
    CL: Sint Srel Ssub
    PR: CL CLS CLO CLR PRO PROREL PROWH
  conjunctions: CC
  coordination: COORD
  nominal: NP N
