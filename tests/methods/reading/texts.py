ENGLISH = (
    "The village of Harlow opened its first library in 1952. The librarian, Mrs. Okoro, carried the books to "
    "the farms by bicycle. The roads were dangerous in winter. She did not mind them. Most children borrowed "
    'three books every week. "Nobody here can read," a visitor once joked. Some farmers thought that reading '
    "spoiled the eyes. The council did not pay for a new roof. A storm destroyed the old building in March. "
    "The villagers built a new library beside the river. Why did they care so much? The new library has "
    "12,000 books and a quiet garden."
)
RUSSIAN = (
    "(1) В 1952 году в селе открылась первая библиотека. (2) Библиотекарь возила книги по деревням на "
    "велосипеде. (3) Зимой дороги были опасными. (4) Она их не боялась. (5) Дети часто брали книги о "
    "путешествиях. (6) Я впервые пришёл в библиотеку осенью. (7) Сельский совет не помог библиотеке с "
    "ремонтом. (8) В марте буря разрушила старое здание. (9) Иван нашёл уцелевшие книги в подвале. "
    "(10) Николай привёз доски для новых полок. (11) Почему люди так старались? "
    "(12) Жители построили новую библиотеку у реки."
)
CHINESE = (
    "青山村的第一座图书馆建于1952年。图书管理员经常骑自行车给农民送书。冬天的山路非常危险。她并不害怕。"
    "村里的孩子们喜欢关于旅行的图书。一场暴风雨毁坏了图书馆的旧楼。村民们在河边修建了新的图书馆。"
    "新图书馆的读者人数每年都在增加。"
)
