"""Each rule holds for the neighbours of its example: other spellings, units, digits and places."""

from itertools import combinations, permutations, product

import pytest

FRAMES = ["The total was {}.", "{} is what the report gives", "We noted {} in the log last night"]
AMOUNTS = [
    "5%",
    "five percent",
    "$40",
    "forty euros",
    "half",
    "2 kW",
    "٣ metres",
    "about 12 points",
]
EQUAL_VALUES = [
    ["2 kW", "2000 W", "2 000 W", "two kilowatts", "2,000 watts", "0.002 MW"],
    ["3 GHz", "3000 MHz", "3GHz", "three gigahertz"],
    ["1.5 kg", "1500 g", "1,500 grams", "one and a half kilos", "١٥٠٠ g"],
    ["90 minutes", "1.5 hours", "ninety mins", "5400 seconds"],
    ["100°C", "212°F", "100 degrees Celsius"],
    ["$2.5 million", "2,500,000 dollars", "$2.5m", "2500000 USD"],
    ["¥500", "500 yen", "500 JPY", "five hundred Japanese yen"],
    ["25 March 2024", "2024-03-25", "March 25th, 2024", "25/03/2024", "२५ March २०२४"],
]


@pytest.fixture(params=["scorer", "fast", "multilingual"])
def model(request):
    return request.getfixturevalue(request.param)


def merged(model, pairs):
    pairs = list(pairs)
    return [pair for pair, result in zip(pairs, model.score_pairs(pairs), strict=True) if result]


def not_the_same(model, pairs):
    pairs = list(pairs)
    results = zip(pairs, model.score_pairs(pairs), strict=True)
    return [pair for pair, result in results if not (result and result.relation == "same")]


def test_the_preposition_before_any_amount_counts(model):
    pairs = (
        (f"The price {verb} {a} {amount}", f"The price {verb} {b} {amount}")
        for verb, amount in product(["rose", "was cut"], AMOUNTS)
        for a, b in combinations(["by", "to", "from"], 2)
    )
    assert merged(model, pairs) == []


@pytest.mark.parametrize("spellings", EQUAL_VALUES, ids=lambda its: its[0])
def test_one_value_in_any_spelling_and_place_is_the_same(scorer, spellings):
    pairs = (
        tuple(map(frame.format, two)) for frame in FRAMES for two in combinations(spellings, 2)
    )
    assert not_the_same(scorer, pairs) == []


def test_another_value_or_unit_never_matches(model):
    values = ["2 kW", "2 MW", "2 mW", "200 W", "2 kWh", "2", "-2 kW", "$2", "€2", "2 CAD", "2%"]
    pairs = (two for two in combinations(values, 2) if "2" not in two)
    assert merged(model, [tuple(map(FRAMES[0].format, two)) for two in pairs]) == []


def test_brackets_count_beside_any_operator(model):
    pairs = (
        (f"Simplify ({x}{a}{y}){b}{z}", f"Simplify {x}{a}({y}{b}{z})")
        for a, b in permutations([" + ", " - ", "*", " / ", "^"], 2)
        for x, y, z in ("725", "xyz")
    )
    assert merged(model, pairs) == []


def test_the_brackets_of_prose_are_harmless(model):
    assert (
        not_the_same(model, [("The printer (floor 2) is out", "The printer, floor 2, is out")])
        == []
    )


def test_a_question_is_no_statement(model):
    texts = ["The invoice was paid", "Restart the server", "You sent it on Friday"]
    assert (
        merged(model, [(f"{text}?", text + end) for text in texts for end in (".", "!", "")]) == []
    )
    questions = ["How do I pay", "Is the shop open", "What's the fee"]
    assert not_the_same(model, [(f"{text}?", text) for text in questions]) == []


def test_a_question_is_no_statement_in_other_languages(multilingual):
    texts = ["Die Rechnung ist bezahlt", "La factura está pagada", "Счёт уже оплачен"]
    assert merged(multilingual, [(f"{text}?", f"{text}.") for text in texts]) == []


def test_the_order_of_sentences_counts(model):
    steps = ["Stop the pump.", "Open the valve slowly.", "Drain the tank."]
    orders = [" ".join(order) for order in permutations(steps)]
    forms = [f"Insured: {a}. Licensed: {b}." for a, b in permutations(["yes", "no", "pending"], 2)]
    reworded = orders[0], orders[-1].replace("slowly", "gently")
    assert merged(model, [*combinations(orders, 2), *combinations(forms, 2), reworded]) == []


def test_another_order_does_not_hide_an_added_sentence(model):
    shared = ["The pump was checked on site.", "Two seals were worn.", "Both have been replaced."]
    first = " ".join([*shared, "The customer refuses to pay."])
    others = [" ".join([*shared[::-1], *more]) for more in ([], ["We will call again next week."])]
    assert merged(model, [(first, other) for other in others]) == []


def test_time_ago_is_not_time_to_come(model):
    spans = ["3 days", "two weeks", "an hour and 5 minutes", "10 years"]
    pairs = [(f"The permit ended {span} ago", f"The permit ends in {span}") for span in spans]
    assert merged(model, pairs) == []


def test_helping_verbs_count(model):
    verbs = ["has been", "is being", "will be", "must be", "may be", "should be"]
    assert merged(model, combinations([f"The claim {verb} reviewed." for verb in verbs], 2)) == []


@pytest.mark.parametrize("name", ["fast", "multilingual"])
def test_with_no_judge_a_change_of_tense_is_kept_apart(request, name):
    verbs = [("Copying", "Copied"), ("Sending", "Sent"), ("Delete", "Deleted")]
    pairs = [
        (f"{a} the files to the backup disk", f"{b} the files to the backup disk") for a, b in verbs
    ]
    pairs.append(("The road is closed", "The road was closed"))
    assert merged(request.getfixturevalue(name), pairs) == []


def test_forms_that_are_equal_in_unicode_or_in_two_chinese_scripts_are_the_same(multilingual):
    pairs = [
        ("请输入电话号码。", "請輸入電話號碼。"),
        ("我们的网络断开了", "我們的網絡斷開了"),
        ("ﾃﾞｰﾀを保存してください", "データを保存してください"),
        ("Ｄｅｒ Ｚｕｇ ist heute pünktlich", "Der Zug ist heute pünktlich"),
    ]
    assert not_the_same(multilingual, pairs) == []


@pytest.mark.parametrize("name", ["scorer", "fast"])
def test_short_text_in_another_language_is_not_judged_as_english(request, name):
    pairs = [
        ("Das Hotel war gut", "Das Hotel war schlecht"),
        ("Der Film war toll", "Der Film war mies"),
        ("Il film era bello", "Il film era brutto"),
        ("Le train est lent", "Le train est rapide"),
        ("Goed hotel", "Slecht hotel"),
        ("Ottimo service", "Pessimo service"),
        ("Bon restaurant", "Mauvais restaurant"),
    ]
    results = request.getfixturevalue(name).score_pairs(pairs)
    assert {result.decision for result in results} == {"unreadable"}


def test_short_english_with_a_foreign_look_is_still_read(scorer):
    texts = ["van rental prices", "van insurance quote", "die casting machine", "wifi setup guide"]
    assert not any(r.warnings for r in scorer.score_pairs([(text, "hotels") for text in texts]))


def test_an_unknown_name_that_both_texts_have_does_not_make_them_foreign(scorer):
    pairs = [
        (f"{name} {a}", f"{name} {b}")
        for name in ("Zalando", "Klarna")
        for a, b in (("refund", "repayment"), ("invoice", "bill"))
    ]
    assert not any(result.warnings for result in scorer.score_pairs(pairs))


def test_a_request_for_an_answer_is_no_statement(fast):
    pairs = [("What is 12 * 4?", "Calculate 12 * 4."), ("What is inertia?", "Define inertia.")]
    kinds = {reason.kind for result in fast.score_pairs(pairs) for reason in result.reasons}
    assert "question" not in kinds


def test_a_passive_that_keeps_the_order_reverses_the_roles(model):
    pairs = (
        ("Leeds defeated York on Friday.", f"Leeds {verb} defeated by York on Friday.")
        for verb in ("was", "was later", "would later be")
    )
    assert merged(model, pairs) == []


def test_with_no_judge_a_value_that_one_text_lacks_is_kept_apart(multilingual):
    frame = "Vatikiotis was born in Indianapolis {} 1957."
    result = multilingual.score(frame.format("on 30 July"), frame.format("in the spring of"))
    assert not result
    assert "value" in {reason.kind for reason in result.reasons}


def test_exchanged_nouns_are_noticed_across_languages(multilingual):
    english = "The teacher helps the student."
    others = ["Ученик помогает учителю.", "Lo studente aiuta l'insegnante."]
    assert merged(multilingual, [(english, other) for other in others]) == []
