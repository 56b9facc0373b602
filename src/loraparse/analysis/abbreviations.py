"""Real abbreviations that stand before a name or a number, for training LS and WX to go on past their full stops."""

_LISTS = {
    "Afrikaans": "mnr mev dr prof me",
    "Belarusian": "вул г імя праф ім",
    "Catalan": "Sr Sra Dr Dra av pàg núm St Sta",
    "Croatian": "dr prof gđa g mr sv ul br",
    "Czech": "doc Ing prof Mgr Bc sv ul p např tzv č str",
    "Danish": "hr fr frk dr prof bl.a f.eks ca nr Skt",
    "Dutch": "dhr mevr mw dr prof ir drs mr St bijv o.a nr",
    "English": "Mr Mrs Ms Dr Prof St Mt Gen Sen Rep Fig Sec Vol No Eq Ch approx vs cf e.g i.e pp",
    "Finnish": "prof tri esim mm ks n ns",
    "French": "M MM Dr Pr St av bd cf p env chap fig",
    "German": "Dr Prof Hr Fr St Nr Str bzw ca vgl ggf Abb Abs inkl sog z.B",
    "Greek": "κ κα Δρ Αγ καθ π.χ βλ",
    "Indonesian": "Bpk Dr Prof Jl Ir H No Sdr",
    "Italian": "sig sigg dott prof avv ing on arch geom rag S pag art cfr",
    "Latvian": "prof Dr piem Nr sv",
    "Lithuanian": "p prof dr doc šv pvz Nr g",
    "Norwegian": "dr prof hr St bl.a f.eks ca nr",
    "Polish": "prof ul al pl inż ks św doc gen im np tzw m.in",
    "Portuguese": "Sr Sra Srta Dr Dra Prof Profa Av R Sto Sta Eng pág art",
    "Romanian": "dl dna dr prof Sf str bd nr ing",
    "Russian": "им ул г пр проф акад св гр пер пос оз р см рис стр тов",
    "Serbian": "dr prof g gđa sv ul br",
    "Slovak": "doc Ing prof Mgr sv ul p napr tzv č",
    "Slovenian": "dr prof g ga mag sv ul npr št",
    "Spanish": "Sr Sra Srta Dr Dra D Dña Prof Lic Ing Av Avda Sta pág núm art",
    "Swedish": "dr prof hr bl.a t.ex s.k kap",
    "Turkish": "Dr Prof Doç Av Sn Op Cad Sok Mah bkz Hz",
    "Ukrainian": "ім вул м проф акад св с просп обл див",
}
ABBREVIATIONS = {language: tuple(listed.split()) for language, listed in _LISTS.items()}
"""The abbreviations by language, each without its last full stop."""
