# loraparse constituency convert FILE.xml --rules spanish
#
# Cast3LB labels to the relations in Figure 3 of Herrera, Gervás, Moriano, Muñoz and Romero (2007).
# In each list, the first rule that fits is used. Prepositions and copulas are heads, as in Minipar.
#
# UNTESTED ON A CORPUS. The paper lists its relations, but gives neither their definitions nor its rules. So these are
# our interpretation. The list has no label for objects, which are `sc` here.
language: Spanish

own_labels:
  root: ROOT
  unknown: unknown
  # What --universal writes for each label. The heads stay as they are.
  universal:
    subj: nsubj
    sc: obj # a verb's complement
    descr: xcomp # a copula's attribute
    c-descr: xcomp # another predicative complement
    adj: obl # a verb's adjunct
    fecha: obl # a date
    amod: advmod
    neg: advmod
    aux: aux
    pcomp-n: obj # a preposition's complement
    compdet: nmod # a noun's complement with "de"
    mod: nmod
    pnmod: amod # an adjective after its noun
    nn: compound
    appo: appos
    vrel: acl
    whn: nsubj
    det: det
    poss: det
    gen: nmod
    num: nummod
    amount-value: nummod
    lex-dep: fixed
    guest: parataxis
    else: conj
    punc: punct

names:
  nominals: &nominals sn sn.* grup.nom*
  adjectives: &adjectives sa sa.* s.a* grup.a.* a*
  clauses: &clauses S S.*
  verbs: &verbs gv grup.verb* infinitiu gerundi participi
  prepositional: &prepositional sp sp.*

tags:
  - {label: np*, upos: PROPN}
  - {label: nc* W w, upos: NOUN}
  - {label: va* vs*, upos: AUX}
  - {label: v*, upos: VERB}
  - {label: aq* ao*, upos: ADJ}
  - {label: rg rn, upos: ADV}
  - {label: dn* pn* Z* z*, upos: NUM}
  - {label: d*, upos: DET}
  - {label: p*, upos: PRON}
  - {label: sp*, upos: ADP}
  - {label: cc, upos: CCONJ}
  - {label: cs, upos: SCONJ}
  - {label: i I, upos: INTJ}
  - {label: F* f*, upos: PUNCT}
  - {label: X Y, upos: X}

heads:
  S S.* sentence:
    - first: {label: *verbs}
    - first: {label: *clauses}
    - first: {function: ATR}
    - first: {label: *nominals}
    - first: {unless: F* f* coord conj.subord}
  gv grup.verb* infinitiu gerundi participi:
    - last: infinitiu gerundi participi
    - last: v*
  sn sn.*:
    - first: grup.nom*
    - first: {label: *nominals}
  grup.nom*:
    - first: n* p* W w Z* z*
    - first: {label: *nominals}
    - first: {label: *adjectives}
    - first: {label: *clauses}
  sp sp.*:
    - first: prep
    - first: {label: *prepositional}
  sa sa.* s.a* grup.a.*:
    - first: {label: *adjectives}
  sadv sadv.* grup.adv:
    - last: rg rn grup.adv
    - first: sadv sadv.*
  espec* prep coord conj.subord relatiu neg morf* data INC inc interjeccio:
    - first: {unless: F* f*}

relations:
  - {label: F* f*, deprel: punc}
  - {label: neg rn, deprel: neg}
  - {label: coord cc, deprel: else}
  - {parent: "*.co", side: right, deprel: else}
  - {label: INC inc interjeccio, deprel: guest}
  - {function: ET VOC, deprel: guest}
  - {label: relatiu, deprel: whn}
  - {function: SUJ, deprel: subj}
  - {function: ATR, deprel: descr}
  - {function: CPRED*, deprel: c-descr}
  - {function: CD* CI CREG CAG, deprel: sc}
  - {tag: W w, unless: {parent: {label: *prepositional}}, deprel: fecha}
  - {label: sadv sadv.* rg, deprel: amod}
  - {function: CC*, deprel: adj}
  - {label: v* infinitiu gerundi, parent: {label: *verbs}, deprel: aux}
  - {label: morf* conj.subord, deprel: lex-dep}
  - {parent: {label: *verbs}, deprel: lex-dep}
  - {parent: {label: *prepositional}, side: right, deprel: pcomp-n}
  - {tag: dp*, deprel: poss}
  - {tag: px*, deprel: gen}
  - {tag: Zm Zp zm zp, deprel: amount-value}
  - {tag: dn* Z* z*, deprel: num}
  - {label: espec* d*, deprel: det}
  - {label: *prepositional, word: de del, parent: {label: *nominals}, deprel: compdet}
  - {label: *adjectives, parent: {label: *nominals}, side: right, deprel: pnmod}
  - {label: *clauses, parent: {label: *nominals}, deprel: vrel}
  - {label: sn sn.*, parent: {label: *nominals}, deprel: appo}
  - {label: n*, parent: {label: *nominals}, deprel: nn}
  - {label: *adjectives, deprel: mod}
  - {label: *prepositional, deprel: mod}
