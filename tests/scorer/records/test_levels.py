import pytest

from scorer.records.levels import Level, level_of_texts, level_of_values
from scorer.text.values import read_column

TEXTS = {
    Level.RESPELT: [
        ("Nora Whitlock", "Nora Whitlok"),
        ("Okafor, Maria", "Maria Okafor"),
        ("12 Mill Road", "12 Mill Rd."),
        ("J. Smith", "John Smith"),
        ("Acme Ltd", "Acme"),
        ("Forest Ecology Letters", "Forest Ecol. Lett."),
        ("Mill Road", "Millroad"),
        ("Zoë Müller", "Zoe Muller"),
        ("株式会社山川工業", "山川工業(株)"),
        ("주식회사 대성물산", "(주)대성물산"),
    ],
    Level.CLOSE: [
        ("Phone 13", "Phone 13 Pro"),
        ("Hugh Talbot", "Hugh Talbot Jr"),
        ("London to Paris", "Paris to London"),
        ("Flat 1, 2 High St", "Flat 2, 1 High St"),
        ("Paket angekommen", "Paket nicht angekommen"),
        ("A", "A-"),
        ("AB", "AB-"),
        ("London-Paris", "Paris-London"),
        ("Bath, York", "York, Bath"),
        ("C", "C++"),
        ("Freezer at 18", "Freezer at -18"),
    ],
    Level.REWORDED: [
        ("Acme steel kettle with lid", "New Acme steel kettle, glass lid"),
        ("Ito, Lee, Roy", "Roy, Ito, Lee"),
    ],
    Level.NEARLY: [
        ("Iran", "Iraq"),
        ("Gambia", "Zambia"),
        ("Kargo geliyor", "Kargo gelmiyor"),
        ("김영숙", "김영수"),
        ("Văn Hùng", "Văn Hưng"),
        ("Pump 5 mW", "Pump 5 MW"),
    ],
    Level.REPLACED: [
        ("Steel kettle", "Steel toaster"),
        ("Niger", "Cameroon"),
        ("Hall C", "Hall Central"),
    ],
    Level.RELABELLED: [
        ("Card 128GB", "Card 256GB"),
        ("Ford Jr", "Ford Sr"),
        ("Mr Frost", "Mrs Frost"),
        ("Part I", "Part III"),
        ("XL", "XS"),
        ("Tablet .25 mg", "Tablet 25 mg"),
        ("Cable 6'", 'Cable 6"'),
        ("Mrs Smith", "M Smith"),
        ("Flat 1, 23 High St", "Flat 12, 3 High St"),
        ("Simon Kerr", "Simone Kerr"),
        ("Julia Kerr", "Julian Kerr"),
        ("Dan Fox", "Diana Fox"),
    ],
}


@pytest.mark.parametrize(("level", "a", "b"), [(its, *p) for its in TEXTS for p in TEXTS[its]])
def test_two_texts_have_their_level_in_either_order(level, a, b):
    are_names = level is Level.RELABELLED
    assert level_of_texts(a, b, (), are_names) is level_of_texts(b, a, (), are_names) is level


@pytest.mark.parametrize("other", ["Dr John Smith", "John A. Smith", "Smith, John", "J Smith"])
def test_a_persons_name_may_have_a_title_or_an_initial(other):
    assert level_of_texts("John Smith", other, (), True) is Level.RESPELT
    assert level_of_texts("John Smith", "John Smith V", (), True) is Level.CLOSE


def test_two_words_that_each_recur_in_the_table_are_no_slip():
    assert level_of_texts("Zorvane", "Zorvine", (), False) is Level.RESPELT
    assert level_of_texts("Zorvane", "Zorvine", {"zorvane", "zorvine"}, False) is Level.NEARLY


@pytest.mark.parametrize(
    ("a", "b", "level"),
    [
        ("$39.90", "39.9", Level.EQUAL),
        ("39.90", "41.00", Level.CLOSE),
        ("39.90", "-39.90", Level.REPLACED),
        ("0.00", "39.90", Level.REPLACED),
        ("$5.00", "€5.00", Level.REPLACED),
        ("2024-03-05", "2024-03-05 10:00", Level.EQUAL),
        ("2024-03-05 00:00", "2024-03-05 10:00", Level.CLOSE),
        ("1984-03-05", "1974-03-05", Level.NEARLY),
        ("INV-1001", "INV-1002", Level.NEARLY),
        ("1", "2", Level.REPLACED),
        ("a1; b2; c3", "c3; d4; e5", Level.CLOSE),
    ],
)
def test_two_values_have_their_level(a, b, level):
    assert level_of_values(*read_column([a, b]).values) is level
