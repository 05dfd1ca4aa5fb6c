"""English function words. Stores depend on this list: changing it needs a new store format."""

STOP_WORDS = frozenset(
    """
    a an the this that these those each every either neither some any no all both few many much
    more most other another such own same several
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how whether whoever whatever whenever wherever
    be am is are was were been being have has had having do does did doing done
    will would shall should can could may might must ought cannot
    and or but nor so yet if then than because as although though while whereas unless until since
    of in on at by for with without about against between among into onto through throughout
    during before after above below to from up down out off over under within upon across along
    around toward towards via per
    not only just very too also again once here there now ever never still even however thus
    therefore
    s t d ll m re ve
    """.split()
)
