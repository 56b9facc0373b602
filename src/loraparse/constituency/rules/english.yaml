# loraparse constituency convert TREES --rules english
#
# Penn Treebank labels to Universal Dependencies. In each list, the first rule that fits is used.
# Function labels (-SBJ, -PRD, -TMP) are used where the trees have them.
language: English

names:
  be: &be be am is are was were been being 's ’s 're ’re 'm ’m
  auxiliaries: &auxiliaries >-
    be am is are was were been being 's ’s 're ’re 'm ’m have has had having 've ’ve 'd ’d do does did
    get gets got gotten getting
  punctuation: &punctuation ", . : `` '' -LRB- -RRB- -LSB- -RSB- HYPH NFP"
  opening: &opening "`` -LRB- -LSB-"
  conjunctions: &conjunctions CC CONJP
  separators: &separators "CC CONJP , :"
  nouns: &nouns NN* NX NML
  nominals: &nominals NP NX NML NAC WHNP
  clauses: &clauses S SINV SQ SBARQ SBAR FRAG RRC
  predicates: &predicates S SINV SQ SBARQ SBAR VP FRAG RRC
  adverbials: &adverbials ADV TMP LOC DIR MNR PRP EXT BNF

tags:
  - {label: NNP NNPS, upos: PROPN}
  - {label: NN NNS, word: something anything nothing everything someone anyone everyone nobody somebody, upos: PRON}
  - {label: NN NNS, word: "%", upos: SYM}
  - {label: NN NNS, upos: NOUN}
  - {label: VB*, upos: VERB}
  - {label: MD, upos: AUX}
  - {label: JJ* AFX, upos: ADJ}
  - {label: RB, word: "not n't n’t", upos: PART}
  - {label: RB* WRB, upos: ADV}
  - {label: DT, word: this that these those, unless: [{before: "*"}, {after: "*"}], upos: PRON}
  - {label: WDT, unless: {before: "*"}, upos: PRON}
  - {label: DT PDT WDT, upos: DET}
  - {label: PRP PRP$ WP WP$ EX, upos: PRON}
  - {label: TO, parent: VP, upos: PART}
  - {label: IN TO RP, upos: ADP}
  - {label: POS, upos: PART}
  - {label: CC, upos: CCONJ}
  - {label: CD, upos: NUM}
  - {label: UH, upos: INTJ}
  - {label: "SYM $ #", upos: SYM}
  - {label: FW LS ADD GW XX, upos: X}
  - {label: *punctuation, upos: PUNCT}

heads:
  S SINV SQ:
    - first: {label: VP, unless: {after: {label: S, next: *conjunctions}}}
    - first: {function: PRD}
    - last: {label: NP ADJP PP, after: {label: NP, after: {word: *be}}}
    - first: VB* MD
    - first: {label: S SINV SQ SBARQ FRAG UCP, unless: {function: *adverbials}}
    - first: ADJP
    - last: NP
    - first: S SBAR PP ADVP
  SBAR SBARQ:
    - first: S SQ SINV
    - first: SBAR SBARQ FRAG VP
  VP:
    - first: {label: VP, unless: {after: {label: VB*, unless: {word: *auxiliaries}}}}
    # After "there", "be" is the main verb.
    - first:
        label: NP ADJP PP ADVP S SBAR UCP
        function: PRD
        after: {label: VB*, word: *be}
        unless: [{parent: {after: {tag: EX}}}, {parent: {parent: {after: {tag: EX}}}}]
    - first:
        label: NP ADJP UCP
        after: {label: VB*, word: *be}
        unless: [{function: *adverbials}, {parent: {after: {tag: EX}}}, {parent: {parent: {after: {tag: EX}}}}]
    - first: VB*
    - first: MD TO
    - first: VP ADJP JJ* NN* NP
  NP NX NML NAC WHNP:
    - first: "$ #"
    # In a name, the first word is the head.
    - first: {label: NNP, unless: [{after: "*"}, {before: {unless: NNP POS}}, {before: {word:
        university college school street city park square county council party church museum island bay center}}]}
    - last: {label: *nouns, unless: {after: {label: "CC CONJP , : -LRB-", after: *nouns}}}
    - first: {label: NP WHNP, unless: {has: POS}}
    - last: PRP EX WP
    - last: {label: CD QP, unless: {after: CC}}
    - last: JJ* ADJP VBG FW SYM
    - last: DT WDT RB*
    - first: NP S SBAR UCP
  PP WHPP:
    - first: {label: NP WHNP S SBAR UCP, after: IN TO VBG VBN}
    - first: PP
    - first: NP WHNP S SBAR ADJP
    - last: ADVP WHADVP RB* JJ* CD NN*
    - first: IN TO
  ADJP WHADJP:
    - first: {label: ADJP, unless: {before: JJ* VBN}}
    - last: {label: JJ* VBN VBG, unless: {after: {label: *separators, after: JJ* VBN VBG}}}
    - first: "$ #"
    - last: NN* CD QP NP
    - last: RB* ADVP
  ADVP WHADVP:
    - last: {label: RB* WRB, unless: {after: *conjunctions}}
    - first: ADVP
    - last: JJ* IN RP NN* NP DT
  QP:
    - first: "$ #"
    - last: {label: CD, unless: {after: {label: CC TO SYM IN, after: CD}}}
    - last: NN* JJ* DT RB* PDT
  PRT CONJP INTJ LST UCP PRN FRAG RRC X ROOT TOP:
    - first: {label: S SINV SQ VP, parent: FRAG PRN RRC X}
    - first: {unless: [{label: *punctuation}, CC]}
    - first: "*"

relations:
  # In a coordination, punctuation and conjunctions attach to the next conjunct. Other punctuation attaches to the
  # phrase that it sets off.
  - {label: *opening, deprel: punct, unless: {side: left}, to_next: {unless: {label: *punctuation}}}
  - {label: "-RRB- -RSB-", deprel: punct, side: right, to_previous: {previous: {label: *opening}, side: right}}
  - {label: HYPH, deprel: punct, side: left, to_previous: "*"}
  - {label: "CC CONJP", word: both either neither, side: left, deprel: "cc:preconj"}
  - {label: CC CONJP, deprel: cc, side: right, parent: *nominals, to_next: {label: *nouns, unless: {next: *nouns}}}
  - {label: CC CONJP, deprel: cc, after: "*", to_next: {unless: [{label: *punctuation}, {label: ADVP RB PP, next: VP S NP}]}}
  - {label: CC CONJP, deprel: cc}
  - {label: ", :", deprel: punct, side: left, to_previous: {unless: [{label: *punctuation}, {function: SBJ}]}}
  - {label: ", : HYPH", deprel: punct, side: right, to_next: {unless: [{label: *punctuation}, {label: *conjunctions}]}}
  - {label: ",", deprel: punct, side: right, parent: *nominals, to_previous: {side: right, previous: ","}}
  - {label: *punctuation, deprel: punct}

  # Function words
  - {label: TO, parent: VP, deprel: mark}
  - {label: MD, deprel: aux}
  - {label: VB*, word: be am is are was were been being 're ’re get got gotten, head: {label: VP, tag: VBN, unless: [{has: {function: PRD}}, {has: {word: been}}]}, deprel: "aux:pass", upos: AUX}
  - {label: VB*, word: *auxiliaries, head: VP, deprel: aux, upos: AUX}
  - {label: VB*, word: *be, side: left, deprel: cop, upos: AUX}
  - {label: VP, word: *be, head: {function: PRD}, deprel: cop, upos: AUX}
  - {label: IN TO DT RB, parent: SBAR, side: left, previous: IN RB, to_previous: IN, deprel: fixed}
  - {label: IN TO DT, parent: SBAR, deprel: mark, upos: SCONJ}
  - {label: NN, parent: SBAR, to_previous: IN, deprel: fixed}
  - {label: IN TO, parent: PP, previous: {word: such because due instead rather according prior as}, to_previous: "*", deprel: fixed}
  - {label: IN TO, parent: PP, head: S SBAR, deprel: mark, upos: SCONJ}
  - {label: IN TO VBG VBN JJ RP, parent: PP WHPP, side: left, deprel: case}
  - {label: POS, deprel: case}
  - {label: PRT RP, deprel: "compound:prt"}
  - {label: RB IN, parent: CONJP, deprel: fixed}
  - {label: IN, parent: QP, previous: JJR RBR, to_previous: "*", deprel: fixed}
  - {label: IN TO, parent: QP, next: JJS RBS, to_next: "*", deprel: case}
  - {label: IN TO SYM, side: right, to_next: CD NP NN*, deprel: case}
  - {label: INTJ UH LST LS, deprel: discourse}

  # Coordination
  - {label: *nouns, side: right, parent: *nominals, after: *conjunctions, next: *nouns, to_next: {label: *nouns, unless: {next: *nouns}}, deprel: compound}
  - {label: JJ* VBN, side: right, parent: *nominals, after: *conjunctions, to_next: {label: *nouns, unless: {next: *nouns}}, deprel: amod}
  - {label: DT, side: right, parent: *nominals, to_next: {label: *nouns, unless: {next: *nouns}}, deprel: det}
  - {label: JJ* VBN CD, side: left, previous: CC, to_previous: JJ* VBN CD, deprel: conj}
  - {label: ADVP RB, side: right, previous: *conjunctions, next: VP S NP, to_next: "*", deprel: advmod}
  - {label: PP, side: right, previous: *conjunctions, next: VP S, to_next: "*", deprel: obl}
  - {side: right, previous: *conjunctions, deprel: conj}
  - {label: S SINV SQ SBARQ, head: S SINV SQ SBARQ, side: right, parent: {has: CC}, deprel: conj}
  - {label: VP, head: VP, side: right, deprel: conj}
  - {label: VB*, head: VB*, side: right, deprel: conj}
  - {label: NP NN* NX, parent: {label: *nominals, has: *conjunctions}, side: right, deprel: conj}
  - {label: JJ* ADJP, parent: ADJP, side: right, deprel: conj}
  - {label: PP, head: PP, parent: {has: CC}, side: right, deprel: conj}
  - {label: SBAR, head: SBAR, side: right, deprel: conj}
  - {parent: UCP, side: right, deprel: conj}

  # Subjects
  - {tag: EX, deprel: expl}
  - {label: S SBAR VP, function: SBJ, deprel: csubj}
  - {label: NP, function: SBJ, head: {label: VP, tag: VBN, has: {label: VB*, word: am is are was were get got}}, deprel: "nsubj:pass"}
  - {label: NP, function: SBJ, head: {label: VP, tag: VBN, has: {label: VP, has: {label: VB*, word: be been}}}, deprel: "nsubj:pass"}
  - {function: SBJ, deprel: nsubj}
  - {function: VOC, deprel: vocative}
  - {label: WHNP, head: {label: S SQ, has: {function: SBJ}}, deprel: obj}
  - {label: WHNP, parent: SBAR SBARQ, deprel: nsubj}
  - {label: NP, parent: S SQ SINV, unless: [{function: *adverbials}, {before: {label: NP, side: left}}], deprel: nsubj}
  - {label: NP, head: {label: VB*, word: *be}, unless: {function: *adverbials}, deprel: nsubj}

  # Inside nominals
  - {label: PRP$ WP$, deprel: "nmod:poss"}
  - {label: NP, has: POS, deprel: "nmod:poss"}
  - {label: PDT, deprel: "det:predet"}
  - {label: DT WDT WP, deprel: det}
  - {label: CD, parent: QP, side: left, deprel: compound}
  - {label: CD, side: right, head: NN* CD, deprel: "nmod:unmarked"}
  - {label: CD QP, deprel: nummod}
  - {label: NNP NNPS, head: NNP, side: right, unless: {after: ","}, deprel: flat}
  - {label: NN* NML NX NAC FW SYM AFX, side: left, next: HYPH, to_next: {unless: HYPH}, deprel: compound}
  - {label: NN* NML NX NAC FW SYM AFX, side: left, deprel: compound}
  - {label: JJ* ADJP WHADJP VBN VBG VBD UCP, parent: *nominals, deprel: amod}
  - {label: PP WHPP, parent: *nominals, deprel: nmod}
  - {label: SBAR, parent: *nominals, has: WH*, deprel: "acl:relcl"}
  - {label: SBAR, parent: *nominals, unless: {has: IN}, deprel: "acl:relcl"}
  - {label: S SBAR VP RRC, parent: *nominals, deprel: acl}
  - {label: NP, parent: *nominals, function: *adverbials, deprel: "nmod:unmarked"}
  - {label: NP, parent: *nominals, side: left, deprel: compound}
  - {label: NP NN* NML NX FW, parent: *nominals, deprel: appos}
  - {label: PRN, parent: *nominals, has: NP NN*, deprel: appos}

  # Inside clauses
  - {label: PRN, deprel: parataxis}
  - {label: ADVP WHADVP RB* WRB, deprel: advmod}
  - {label: JJ* IN, parent: QP ADJP ADVP, deprel: advmod}
  - {label: PP, has: S SBAR, deprel: advcl}
  - {label: PP, has: {function: LGS}, deprel: "obl:agent"}
  - {label: PP WHPP, deprel: obl}
  - {label: NP, function: *adverbials, deprel: "obl:unmarked"}
  - {label: NP NN*, parent: ADJP ADVP PP, deprel: "obl:unmarked"}
  - {label: NP ADJP UCP, function: PRD, deprel: xcomp}
  - {label: NP, parent: VP, next: {label: NP S SBAR, unless: {function: *adverbials}}, deprel: iobj}
  - {label: NP UCP, parent: VP, deprel: obj}
  - {label: ADJP JJ*, parent: VP, deprel: xcomp}
  - {label: S SBAR ADJP, function: *adverbials, deprel: advcl}
  - {label: SBAR, has: {label: IN WHADVP, unless: {word: that whether how why}}, deprel: advcl}
  - {label: SBAR, previous: ",", has: WHNP, deprel: "advcl:relcl"}
  - {label: S, parent: VP ADJP, has: NP, deprel: ccomp}
  - {label: S VP, parent: VP ADJP, unless: {previous: ","}, deprel: xcomp}
  - {label: SBAR SBARQ SQ SINV FRAG, parent: VP ADJP, deprel: ccomp}
  - {label: S SBARQ SINV, side: left, head: VP, has: NP, deprel: ccomp}
  - {label: *clauses, head: *clauses, side: right, deprel: parataxis}
  - {label: S SBAR VP ADJP, deprel: advcl}
  - {label: NP, parent: *predicates, deprel: parataxis}

function_words: {relations: aux cop, keep: conj fixed}

errors:
  attachment:
    PP: PP WHPP
    NP: NP WHNP
    VP: VP
    MD: ADJP ADVP WHADJP WHADVP RB RBR RBS
    CL: S SBAR SBARQ SINV SQ
    PR: PRP PRP$ WP WP$
  conjunctions: CC CONJP
  coordination: UCP
  nominal: NP NX NML NAC QP WHNP
