"""English words whose exchange makes an everyday statement false."""

from foilsmith.methods.reading.claims import pairs

# Of adjectives, adverbs and nouns, as they are written.
OPPOSITES = pairs("""
    good/bad better/worse best/worst easy/difficult easier/harder easiest/hardest hard>easy happy/sad
    happier>sadder unhappy>happy glad>sorry pleased/disappointed satisfied/dissatisfied proud/ashamed
    excited>bored interesting/boring exciting>boring rich/poor richer/poorer wealthy>poor cheap/expensive
    safe/dangerous safer>riskier healthy/unhealthy important/unimportant useful/useless helpful>harmful
    harmful/harmless popular/unpopular famous>unknown common/rare possible/impossible likely/unlikely
    able/unable necessary/unnecessary successful/unsuccessful comfortable/uncomfortable friendly/unfriendly
    polite/rude honest/dishonest lucky/unlucky fair/unfair willing/unwilling aware/unaware
    convenient/inconvenient effective/ineffective strong/weak big/small bigger>smaller biggest>smallest
    large>small huge/tiny tall>short taller>shorter young/old early/late earlier/later quickly/slowly
    rapidly>slowly quick>slow quiet/noisy clean/dirty simple/complicated complex>simple modern/traditional
    ancient>modern empty/crowded beautiful/ugly nervous/calm angry>pleased brave>timid shy/outgoing
    lazy/hard-working careful/careless carefully/carelessly wise/foolish clever>foolish smart>foolish
    serious>minor heavy>light fewer>more less>more more>less before/after inside/outside indoors/outdoors
    indoor/outdoor north/south east/west success/failure advantage/disadvantage advantages/disadvantages
    strength/weakness friend/enemy friends/enemies increase/decrease beginning>end winner/loser men/women
    boys/girls father/mother fathers/mothers brother/sister son/daughter husband/wife uncle/aunt
    grandfather/grandmother male/female adults>children morning/evening summer/winter city>countryside
""")
VERBS = pairs("""
    like/dislike love/hate enjoy>hate agree/disagree remember/forget buy/sell succeed>fail refuse>agree
    allow/forbid encourage/discourage improve/worsen protect>damage save/waste praise/criticize
    trust/distrust respect>despise admit/deny lend>borrow build>destroy benefit>suffer approve/disapprove
    obey/disobey increase/decrease reduce>increase win>lose accept/reject support>oppose strengthen/weaken
    attract>repel rise>fall
""")
SCOPE = pairs("""
    always>seldom never>often often/seldom usually>rarely sometimes>never rarely>often frequently>rarely
    some>all many/few most>few all>few everyone>nobody everybody>nobody nobody>everybody everything>nothing
    nothing>everything must>need_not
""")
SERIES = """
January February March April June July August September October November December
Monday Tuesday Wednesday Thursday Friday Saturday Sunday
two three four five six seven eight nine ten eleven twelve
fifteen twenty thirty forty fifty sixty seventy eighty ninety
second third fourth fifth sixth
red blue yellow green
"""
# In these, the word has no opposite.
FIXED = (
    r"high (?:school|street)|years? old|how \w+|as \w+ as|good (?:for|at)|had better|a (?:few|great many)"
    r"|(?:so|too|as|the|at|for|after|above|first of|of) (?:many|most|all|some)"
    r"|all (?:over|the time|day|night)"
    r"|(?:look|looks|looked|looking|take|takes|took|named) after|would like|after all|no more|any more"
    r"|(?:once|what is|what's) more|more and more|more or less|best (?:friends?|known)|(?:his|her|their) best"
    r"|(?:for|in) (?:good|common)|common sense|\w+ hard|hard work|\w+ later|(?:a|one|per) second|fast food"
    r"|good (?:morning|luck|idea)|old (?:friends?|days)|(?:keep|keeps|kept) \w+"
    r"|agree\w* (?:to|that)"
    r"|sav\w+ (?:\w+ ){0,2}li[fv]es?|(?:the )?city (?:of|\w+)"
)
