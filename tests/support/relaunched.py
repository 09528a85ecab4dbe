"""A Japanese shop before and after a faultless relaunch, as replies keyed by path."""

from urllib.parse import quote

from tests.support.memory import file, moved

CARE = (
    "職人が一つずつ手びねりで仕上げた湯呑みです。電子レンジと食器洗い機は使えません。"
    "使い始める前に、米のとぎ汁で十五分ほど煮沸すると汚れが付きにくくなります。"
)
COLOURS = ("藍", "朱", "白", "黒", "若草", "山吹")
ARTICLES = {
    "会社概要": "昭和四十二年に益子町で創業しました。資本金は一千万円、従業員は二十四名です。",
    "沿革": "初代が登り窯を築いたのち、平成元年に法人となり、震災の翌年には工房を建て直しました。",
    "送料について": "全国一律で八百円をいただきます。一万円以上のお買い上げで無料になります。",
    "返品について": "到着から七日以内にご連絡ください。割れていた品は、すぐに交換いたします。",
    "陶芸教室": "毎週土曜日の午後に、ろくろの体験教室を開いています。小学生から参加できます。",
    "採用情報": "絵付けの見習いを若干名募集しています。経験は問いません。寮も用意しています。",
}
OLD_NAMES = ("company", "history", "shipping", "returns", "school", "recruit")
REWORDED = (
    ("しました", "いたしました"),
    ("ください", "くださいませ"),
    ("使えません", "ご遠慮ください"),
)
MERGED = {"沿革": "会社概要", "返品について": "送料について"}


def path(text):
    return quote(text, safe="/?=&")


def item(colour):
    return f"/item.php?id={COLOURS.index(colour) + 1}"


def product(colour):
    return path(f"/商品/湯呑み-{colour}/")


def old_article(name):
    return f"/{OLD_NAMES[list(ARTICLES).index(name)]}.html"


def article(name):
    return path(f"/案内/{MERGED.get(name, name)}/")


def about(colour):
    return f"<p>{CARE}色は{colour}、品番はY-{COLOURS.index(colour) + 101}です。</p>"


def links(pairs):
    return "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in pairs)


def old_page(name, body):
    menu = links((old_article(name), name) for name in ARTICLES) + links([("/list.html", "商品")])
    return (
        f'<title>{name}｜益子窯</title><meta name="description" content="{name}のご案内">'
        f"<table><tr><td><h1>益子窯</h1><ul>{menu}</ul></td><td><h2>{name}</h2>{body}</td></tr>"
        "</table><div>栃木県芳賀郡益子町一丁目 電話でのご注文も平日の九時から承っております</div>"
    )


def new_page(name, body, head=""):
    for old, new in REWORDED:
        body = body.replace(old, new)
    menu = links((article(n), n) for n in ARTICLES) + links([(path("/商品/"), "器を探す")])
    return (
        f'<title>{name} - 益子窯オンライン</title><meta name="description" content="{name}です">'
        f"{head}<header><nav><ul>{menu}</ul></nav></header><main><div>ホーム ＞ {name}</div>"
        f"<h1>{name}</h1>{body}<p>新しくなったお店を、どうぞよろしくお願いします。</p></main>"
    )


def old_site():
    files = links(
        [("/pdf/catalog.pdf", "カタログ"), ("/pdf/price.pdf", "価格表"), ("/map", "地図")]
    )
    return {
        "/": old_page("トップ", f"<p>土と炎から生まれる、暮らしの器をお届けします。</p>{files}"),
        "/list.html": old_page("商品一覧", links((item(c), f"湯呑み {c}") for c in COLOURS)),
        **{item(c): old_page(f"湯呑み {c}", about(c)) for c in COLOURS},
        **{old_article(n): old_page(n, f"<p>{text}</p>") for n, text in ARTICLES.items()},
        "/pdf/catalog.pdf": file("%PDF catalog", "application/pdf"),
        "/pdf/price.pdf": file("%PDF prices", "application/pdf"),
        "/map": moved("/company.html"),
    }


MOVES = {
    "/list.html": path("/商品/"),
    **{item(colour): product(colour) for colour in COLOURS},
    **{old_article(name): article(name) for name in ARTICLES},
    "/pdf/catalog.pdf": path("/資料/総合カタログ.pdf"),
    "/pdf/price.pdf": path("/資料/price.pdf"),
    "/map": article("会社概要"),
}


def new_site():
    files = links((MOVES[f"/pdf/{name}.pdf"], name) for name in ("catalog", "price"))
    texts = {name: f"<p>{text}</p>" for name, text in ARTICLES.items()}
    for name, into in MERGED.items():
        texts[into] += f"<h2>{name}</h2>{texts.pop(name)}"
    return {
        "/": new_page("ようこそ", f"<p>毎日の食卓に、益子焼を。秋の新作が揃いました。</p>{files}"),
        path("/商品/"): new_page("商品一覧", links((product(c), f"{c}の湯呑み") for c in COLOURS)),
        **{product(c): new_page(f"湯呑み（{c}）", about(c)) for c in COLOURS},
        **{article(name): new_page(name, text) for name, text in texts.items()},
        MOVES["/pdf/catalog.pdf"]: file("%PDF catalog", "application/pdf"),
        MOVES["/pdf/price.pdf"]: file("%PDF new prices", "application/pdf"),
        **{old: moved(new) for old, new in MOVES.items()},
    }
