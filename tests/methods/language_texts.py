"""Short lessons, written for these tests."""

from foilsmith.core.languages import convert_script
from foilsmith.formats.documents import read_document

RUSSIAN = """# История науки

Московский университет был основан в 1755 году по проекту Михаила Ломоносова. Он находится там и сейчас.
Периодический закон химических элементов открыл Дмитрий Менделеев. Это было очень важно.

Первая паровая железная дорога общего пользования открылась в Англии между Стоктоном и Дарлингтоном.
Пулковская обсерватория приступила к наблюдениям в 1839 году.

Александр Попов впервые показал прибор для приема радиоволн в 1895 году. Первый искусственный спутник Земли
запустили с космодрома Байконур в 1957 году. Юрий Гагарин облетел Землю на корабле «Восток» в 1961 году.

Самая большая планета Солнечной системы называется Юпитером. Иван Павлов получил Нобелевскую премию за
исследования пищеварения в 1904 году. Михаил Ломоносов обнаружил атмосферу Венеры в 1761 году.

The first electric telegraph line in Britain was opened by Cooke and Wheatstone in 1838 near London.
"""
SIMPLIFIED = """# 科学的历史

京师大学堂创办于1898年，是中国第一所国立综合性大学。它当时很有名。

世界上第一条公共蒸汽铁路于1825年在英国建成通车。詹天佑主持修建的京张铁路在1909年全线通车。

太阳系中体积最大的行星是木星。伽利略在1610年用望远镜发现了四颗卫星。这很重要。

屠呦呦因为发现青蒿素而在2015年获得诺贝尔奖。紫金山天文台于1934年在南京建成。
中国的第一颗人造卫星东方红一号在1970年发射成功。李时珍编写的《本草纲目》于1596年在南京首次出版。
"""
TRADITIONAL = convert_script(SIMPLIFIED, "s2tw")
GERMAN = """# Die Leber

Die Leber bildet Galle. Die erste Verpflanzung einer menschlichen Leber gelang Thomas Starzl im Jahr 1967 in
Denver. Claude Bernard entdeckte das Glykogen der Leber im Jahr 1857 bei Versuchen in Paris.
"""
DUTCH = """# De lever

De lever maakt gal. De eerste transplantatie van een menselijke lever lukte Thomas Starzl in het jaar 1967 in
Denver. Claude Bernard ontdekte het glycogeen van de lever in het jaar 1857 bij proeven in Parijs.
"""
DUTCH_ENTRY = """
[nl]
name = "Dutch"
script = "Latin"
kinds = ["cloze", "false-statement"]

[nl.wording]
true = "Welke uitspraak is juist?"
false = "Welke uitspraak is ONJUIST?"
correction = "Juist is: "
"""


def document(text, name="lesson.md"):
    return read_document(name, text.encode())
