"""The model `multilingual`, through each of the jobs that users do."""

import textwrap

import pandas as pd
import pytest

from scorer import Columns, Scorer, train
from scorer.documents.paragraphs import Paragraph
from scorer.documents.sentences import sentences_of
from scorer.reports.drawings import alignment
from scorer.reports.marking import differences

FORGOT = "I forgot my password"
TOPICS = {
    "weather": ["It is raining heavily", "Morgen schneit es", "今天天气很冷", "Hace mucho sol hoy"],
    "money": ["Send money to my bank", "Mein Konto ist leer", "我想申请贷款", "Quiero pagar"],
}


@pytest.mark.parametrize(
    "pair",
    [
        (FORGOT, "Esqueci minha senha"),
        ("The parcel arrives on 5 March 2024.", "包裹将于2024年3月5日到达。"),
        ("The price is 1,000.5 euros.", "Der Preis beträgt 1.000,5 Euro."),
        ("Der Preis beträgt 1,000.5 Euro.", "Der Preis beträgt 1.000,5 Euro."),
        ("تكلفة الغرفة 120 دولارًا.", "تكلفة الغرفة ١٢٠ دولارًا."),
        ("The printer is not working.", "L'imprimante ne fonctionne pas."),
        ("Where is the train station?", "สถานีรถไฟอยู่ที่ไหน"),
        ("Я хочу купить машину.", "Я хочу купить автомобиль."),
    ],
)
def test_texts_that_mean_the_same_match(multilingual, pair):
    assert multilingual.score(*pair).decision == "match"


@pytest.mark.parametrize(
    ("first", "second", "kind", "span"),
    [
        ("The invoice has been paid.", "Die Rechnung wurde nicht bezahlt.", "negation", "nicht"),
        ("发票已支付。", "<p>发票未支付。</p>", "negation", "未"),
        ("請求書は支払われました。", "請求書は支払われませんでした。", "negation", "ません"),
        ("The door is locked.", "The door is not locked.", "negation", "not locked"),
        (
            "The price is 1,000.5 euros.",
            "Der Preis beträgt 1.000,7 Euro.",
            "number",
            "1.000,7 Euro",
        ),
        ("I have three cats.", "Ich habe zwei Katzen.", "number", "zwei"),
        ("Order AB-1234 has shipped.", "订单AB-1243已发货。", "number", "AB-1243"),
        ("The meeting is on Monday.", "La reunión es el martes.", "date", "martes"),
    ],
)
def test_a_conflict_is_named_and_points_at_its_words(multilingual, first, second, kind, span):
    result = multilingual.score(first, second)
    assert result.score < 4
    assert [(found.kind, found.span2.text) for found in result.conflicts] == [(kind, span)]


@pytest.mark.parametrize(
    "pair",
    [
        ("Employees must wear a helmet.", "Mitarbeiter dürfen einen Helm tragen."),
        ("Turn on the light", "Éteins la lumière"),
        ("Die Rechnung wurde bezahlt.", "Die Rechnung wird bezahlt."),
        ("Anna besiegte Maria.", "Maria besiegte Anna."),
        ("Anna defeated Maria.", "Maria besiegte Anna."),
        ("The dog bit the man", "El hombre mordió al perro"),
        ("The landlord owes the plumber money.", "Le plombier doit de l'argent au propriétaire."),
        ("Der Kunde bezahlt den Fahrer.", "El conductor paga al cliente."),
        ("The police followed the thief.", "小偷跟踪了警察。"),
        ("It rose from 5 to 10.", "Es stieg von 10 auf 5."),
        ("Bitte Version 3.1 installieren", "Bitte Version 3.10 installieren"),
        ("Das Essen war 👍", "Das Essen war 👎"),
        ("Siehe https://example.org/a", "Siehe https://example.org/b"),
        ("我想买这只股票。", "我想卖这只股票。"),
    ],
)
def test_a_difference_that_the_encoder_overlooks_keeps_the_score_under_4(multilingual, pair):
    assert multilingual.score(*pair).score < 4


@pytest.mark.parametrize(
    "pair",
    [
        ("The dog bit the man", "El perro mordió al hombre"),
        ("The police followed the thief.", "警察跟踪了小偷。"),
        ("The red car stopped.", "El coche rojo se detuvo."),
    ],
)
def test_a_translation_that_keeps_the_roles_is_a_match(multilingual, pair):
    assert multilingual.score(*pair)


def test_a_language_that_cannot_be_checked_is_named_once_and_never_merged(multilingual):
    rows = ["Bugün hava çok güzel.", "Bugün hava gerçekten güzel.", "Bugün hava çok güzel değil."]
    result = multilingual.score(rows[0], rows[1])
    assert result.warnings == (
        "Negation cannot be checked in Turkish, so one text may negate the other.",
    )
    cleaned = multilingual.dedupe([*rows, "bugün hava  çok güzel"], threshold=3)
    assert cleaned.kept == (1, 2, 3)
    assert len(cleaned.warnings) == 1


def test_default_names_the_model_for_other_languages(scorer):
    assert "--model multilingual" in scorer.score(FORGOT, "我忘记了密码").warnings[0]


def test_a_mixed_list_is_cleaned_and_searched(multilingual, tmp_path):
    rows = [FORGOT, "我忘记了密码", "Ich habe mein Passwort nicht vergessen", "Где вокзал?"]
    assert multilingual.dedupe(rows).kept == (1, 3, 4)
    faq = Scorer.load("multilingual", tmp_path / "store", create=True).collection("a", create=True)
    faq.add(rows)
    assert faq.search("Where is the station?", 1)[0].text == "Где вокзал?"


def test_records_are_kept_apart_by_a_negation(multilingual):
    notes = ["Rechnung bezahlt", "Rechnung nicht bezahlt", "Lieferung offen", "Rechnung bezahlt."]
    names = ["Hansen Bau", "Hansen Bau", "Kern Metall", "Hansen Bau"]
    table, columns = pd.DataFrame({"name": names, "note": notes}), Columns(text=["name", "note"])
    assert multilingual.dedupe(table, threshold=3, columns=columns).kept == (0, 1, 2)


def test_labels_carry_from_one_language_to_another(multilingual):
    examples = pd.DataFrame(
        [(text, label) for label, texts in TOPICS.items() for text in texts],
        columns=["text", "label"],
    )
    found = multilingual.classify(examples, ["Il pleut", "銀行に送金したい"], threshold=0)
    assert [row.label for row in found.rows] == ["weather", "money"]


@pytest.mark.slow
def test_it_learns_from_labels_and_the_saved_model_still_finds_negations(tmp_path):
    texts = [text for its in TOPICS.values() for text in its]
    rows = [
        (a, b, 3.0 * (i // 4 == j // 4))
        for i, a in enumerate(texts)
        for j, b in enumerate(texts[:i])
    ]
    train(rows, model="multilingual").scorer.save(tmp_path / "my.model")
    result = Scorer.load(tmp_path / "my.model").score("Es regnet.", "Es regnet nicht.")
    assert result.decision == "conflict"


def test_words_with_no_spaces_are_linked_and_marked(multilingual):
    why = multilingual.explain("A  man is playing the piano in Beijing", "一个男人在北京弹钢琴")
    assert {"man = 男人", "playing = 弹"} <= set(map(str, why.alignment))
    assert why.base + sum(why.contributions.values()) == pytest.approx(why.score)
    assert ">男人</text>" in why.to_html()
    marked = differences("会议在上午举行", "会议在下午举行")
    assert [its.spans["leftover"][0].text for its in marked] == ["上", "下"]


def test_right_to_left_text_is_drawn_from_the_right(multilingual, page):
    why = multilingual.explain("The boy reads a book", "הילד קורא ספר")
    english, hebrew = alignment(why.marked_texts(), []).rows
    assert english[0].left < english[1].left
    assert hebrew[0].left > hebrew[1].left
    page.set_content(why.to_html())
    gaps = page.locator(".text").evaluate_all(
        """texts => texts.map(text => {
            const letters = document.createRange();
            letters.selectNodeContents(text);
            return letters.getBoundingClientRect().left - text.getBoundingClientRect().left;
        })"""
    )
    assert gaps[0] < 5 < 100 < gaps[1]


@pytest.mark.parametrize(
    "sentences",
    [
        ["他说：「好。」", "我们走吧！"],
        ["هل وصلت الفاتورة؟ ", "نعم وصلت."],
        ["बिल आ गया। ", "अब भुगतान करो।"],
        ["วันนี้อากาศดีมากและท้องฟ้าสดใส ", "พรุ่งนี้ฝนจะตก"],
    ],
)
def test_sentences_end_as_their_script_ends_them(sentences):
    found = sentences_of([Paragraph("".join(sentences))])
    assert [sentence.text for sentence in found] == [its.strip() for its in sentences]


def test_a_rewrapped_chinese_document_shows_only_its_real_change(multilingual, tmp_path):
    text = "租户应当在每月的第一天支付全部租金。房东负责维修屋顶和暖气设备。"
    text += "租户可以在公寓里养宠物。本合同的有效期为两年。"
    old, new = tmp_path / "old.txt", tmp_path / "new.txt"
    old.write_text(text, encoding="utf-8")
    new.write_text(textwrap.fill(text.replace("可以", "不可以"), 24), encoding="utf-8")
    (change,) = multilingual.compare(old, new).changes
    assert (change.kind, change.text2) == ("changed", "租户不可以在公寓里养宠物。")
    assert change.conflicts[0].kind == "negation"


def test_a_theme_is_not_named_after_the_small_words_of_another_language(multilingual):
    texts = ["Ich habe mein Passwort vergessen", "Ich habe ein falsches Passwort"]
    texts += ["Ich habe kein Passwort mehr", "Wo ist denn das Paket?", "Das Paket ist zu spät"]
    themes = multilingual.groups([*texts, "Das Paket ist noch unterwegs"], count=2).themes
    assert sorted(theme.name for theme in themes) == ["Paket", "Passwort"]
