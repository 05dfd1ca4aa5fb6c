"""Numbers, dates and negations in many languages, by the reader and the diff alone."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorer.differences.diffing import diff
from scorer.differences.translations import AnyLanguage, possible_conflicts
from scorer.text.languages import CHECKED, language_named, language_of
from scorer.text.reader import read
from scorer.text.scripts import tokens_of
from scorer.text.values.numerals import amount

NEGATIONS = {
    "ar": "الفاتورة [غير ]مدفوعة حتى الآن",
    "bg": "Фактурата [не ]е платена от клиента",
    "ca": "Aquesta factura [no ]s'ha pagat amb targeta",
    "da": "Regningen er [ikke ]blevet betalt af kunden",
    "de": "Die Rechnung wurde [nicht ]bezahlt",
    "el": "Το τιμολόγιο [δεν ]πληρώθηκε",
    "en": "The invoice has[n't] been paid",
    "es": "La factura [no ]ha sido pagada por el cliente",
    "et": "Klient [ei ]maksnud eile õhtul arvet",
    "fi": "Asiakas [ei ]maksanut laskua eilen",
    "fr": "La facture [n']a été payée",
    "gl": "A factura [non ]foi pagada polo cliente onte á noite",
    "he": "החשבונית [לא ]שולמה",
    "hi": "बिल का भुगतान [नहीं ]हुआ",
    "hr": "Kupac [ne ]želi platiti račun ovaj tjedan",
    "hu": "Az ügyfél [nem ]fizette ki a számlát",
    "id": "Tagihan itu [belum ]dibayar oleh pelanggan",
    "it": "La fattura [non ]è stata pagata",
    "ja": "請求書は支払われてい[ない]",
    "ko": "청구서가 결제되지 [않았습니다]",
    "mk": "Сметката [не ]ќе биде платена од купувачот",
    "ms": "Invois itu [tidak ]dibayar kerana pelanggan sibuk",
    "nl": "De factuur is [niet ]betaald",
    "no": "Regningen har [ikke ]blitt betalt av kunden",
    "pl": "Faktura [nie ]została zapłacona",
    "pt": "A fatura [não ]foi paga pelo cliente",
    "ro": "Factura [nu ]a fost plătită",
    "ru": "Счёт [не ]был оплачен",
    "sl": "Račun še [ni ]bil plačan včeraj zvečer",
    "sq": "Fatura [nuk ]është paguar",
    "sr": "Купац [не ]жели да плати рачун ове недеље",
    "sv": "Fakturan är [inte ]betald",
    "th": "ใบแจ้งหนี้ยัง[ไม่]ได้ชำระ",
    "uk": "Рахунок [не ]було сплачено",
    "ur": "بل ادا [نہیں ]ہوا ہے",
    "vi": "Hóa đơn [chưa ]được thanh toán",
    "zh": "发票[没有]支付",
}


def reading(text):
    return read(text, language_of(text))


def diff_of(first, second):
    return diff(first, second, AnyLanguage(first, second))


@pytest.mark.parametrize("code", CHECKED)
def test_each_checked_language_has_its_negation_found(code):
    before, _, rest = NEGATIONS[code].partition("[")
    negation, _, after = rest.partition("]")
    texts = reading(before + after), reading(before + negation + after)
    assert [found.kind for found in possible_conflicts(*texts, diff_of(*texts))] == ["negation"]
    assert language_named(code).terms


@pytest.mark.parametrize(
    ("written", "mark", "expected"),
    [
        ("1.000,5", ".", "1000.5"),
        ("1,000.5", ",", "1000.5"),
        ("1 000,5", ",", "1000.5"),
        ("1'000.5", ".", "1000.5"),
        ("1,00,000", ".", "100000"),
        ("1.000.000", ".", "1000000"),
        ("1,500", ".", "1500"),
        ("1,500", ",", "1.5"),
        ("0,500", ".", "0.5"),
        ("2,5", ".", "2.5"),
        ("١٢٣٫٥", ".", "123.5"),
        ("१२०", ".", "120"),
        ("1.2.3", ".", None),
        ("007", ".", None),
    ],
)
def test_a_number_is_read_with_any_countrys_marks(written, mark, expected):
    assert amount(written, mark) == (expected and Decimal(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Es kostet fünfundzwanzig Euro am 5. März", ["25 €", "day 5 month 3"]),
        ("Geliefert wurde am 05.03.2024", ["day 5 month 3 year 2024"]),
        ("It was delivered on 25/03/2024 at 2:30 pm", ["day 25 month 3 year 2024", "minutes 870"]),
        ("价格是三千五百元，3月5日", ["3500", "day 5 month 3"]),
        ("料金は3万5000円です", ["35000 ¥"]),
        ("Il y a 3,5 millions de chats mardi", ["3500000", "weekday 1"]),
        ("Заказ AB-1234 весит -5 кг", ["ab1234", "-5 kilogram"]),
        ("You may march with two hundred and five men", ["205"]),
        ("They paid $1.5m for the twenty-first plot", ["1500000 $", "21th"]),
    ],
)
def test_values_are_read_in_digits_and_in_words(text, expected):
    assert [token.form for token in reading(text).values] == expected


def test_a_word_keeps_its_vowel_signs_and_a_script_with_no_spaces_is_cut():
    text = "किताब 北京5号"
    assert [text[t.start : t.end] for t in tokens_of(text)] == ["किताब", "北", "京", "5", "号"]


@given(*[st.text("019.,' -/:h百万三月Ａ٣éa$", min_size=1, max_size=40)] * 2)
@settings(max_examples=300)
def test_any_two_texts_are_read_and_a_text_never_differs_from_itself(a, b):
    first, second = reading(a), reading(b)
    assert diff_of(first, second).is_harmless == diff_of(second, first).is_harmless
    assert diff_of(first, reading(a)).differences == []


@given(
    st.text("015.,' -/:()$%amkp½²百月Ａ٣é!?\u200b", max_size=30),
    st.sampled_from(["en", "de", "zh"]),
)
@settings(max_examples=500)
def test_no_letter_or_digit_is_passed_over(text, code):
    tokens = read(text, language_named(code)).tokens
    assert all(token.written == text[token.start : token.end] for token in tokens)
    covered = sorted(at for token in tokens for at in range(token.start, token.end))
    assert len(covered) == len(set(covered))
    assert {at for at, letter in enumerate(text) if letter.isalnum()} <= set(covered)
