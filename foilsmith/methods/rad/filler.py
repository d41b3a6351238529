"""Sentences about nothing that a course teaches, for the control when a source has too few to spare."""

_SENTENCES = {
    "en": (
        "The ferry was late again on Thursday, so the passengers played cards in the waiting room.",
        "A ladder had been left against the shed, beside two tins of paint and a stiff brush.",
        "The baker on the corner closes at noon and spends the afternoon mending his bicycle.",
        "Nobody came to collect the striped umbrella that had hung in the cloakroom since March.",
        "The choir rehearses upstairs while the caretaker stacks the chairs in the hall below.",
        "Her uncle keeps his old train tickets in a biscuit tin on top of the wardrobe.",
        "The hotel serves breakfast on the terrace unless the tablecloths start to blow away.",
        "A parcel arrived for the neighbours, wrapped in brown paper and tied with string.",
        "The referee borrowed a whistle, and the match began twenty minutes behind schedule.",
        "They chose the narrow sofa because the wide one would never have fitted through the door.",
        "The tailor pinned up the sleeves and promised to have the jacket ready by Saturday.",
        "At the end of the pier a man sells postcards, kites and paper cups of lemonade.",
    ),
    "ru": (
        "В четверг паром снова опоздал, и пассажиры играли в карты в зале ожидания.",
        "У сарая оставили лестницу, две банки краски и засохшую кисть.",
        "Пекарь закрывает лавку в полдень и до вечера чинит велосипед.",
        "За полосатым зонтом, забытым в гардеробе, так никто и не пришёл.",
        "Соседям принесли посылку, завёрнутую в бумагу и перевязанную бечёвкой.",
        "Портной подколол рукава и обещал закончить пиджак к субботе.",
    ),
    "zh": (
        "星期四渡轮又晚点了，乘客们在候船室里打牌。",
        "棚子旁边靠着一把梯子，地上放着两罐油漆。",
        "街角的面包师中午关门，下午修他的自行车。",
        "衣帽间里那把条纹雨伞一直没有人来取。",
        "邻居收到一个用牛皮纸包着的包裹。",
        "裁缝别好袖子，答应星期六把外套做好。",
    ),
    "ta": (
        "வியாழக்கிழமை படகு தாமதமாக வந்தது.",
        "கொட்டகையின் அருகில் ஓர் ஏணி இருந்தது.",
        "கடைக்காரர் மாலையில் தன் மிதிவண்டியைத் துடைத்தார்.",
        "அந்தக் குடையை எடுக்க யாரும் வரவில்லை.",
        "பக்கத்து வீட்டுக்கு ஒரு பொட்டலம் வந்தது.",
        "தையல்காரர் சனிக்கிழமை சட்டையைத் தருவதாகச் சொன்னார்.",
    ),
}


def filler(language: str) -> tuple[str, ...]:
    return _SENTENCES.get(language, _SENTENCES["en"])
