# ruff: noqa: E501
import pytest

A = "Tulips open in April. They close at night."
B = "The valve is sealed with wax."
C = "Fees are due within 30 days. Late payments bear interest. No reminder is sent."
D = "Support is available on weekdays."
TABLE = "| Plan | Seats | Price |\n|-|-|-|\n"


def compared(scorer, old, new, form="markdown"):
    return scorer.compare_texts("\n\n".join(old), "\n\n".join(new), format=form).changes


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("markdown", ["# May", A, B, "# Must not", D], ["# May", A, "# Must not", B, D]),
        ("markdown", ["# May", "## Copy", A, "# Must not", D], ["# May", "# Must not", D, "## Copy", A]),
        ("markdown", ["# Pro", A, "# Extras", B], ["# Pro", A, "## Extras", B]),
        ("markdown", ["# 2.0", "## Fixed", A, B, "# 1.0", "## Fixed", D], ["# 2.0", "## Fixed", A, "# 1.0", "## Fixed", B, D]),
        ("markdown", ["**Allowed**", A, B, "**Forbidden**", D], ["**Allowed**", A, "**Forbidden**", D, B]),
        ("markdown", ["You may:", "- Copy\n- Sell", "You may not:", "- Rent"], ["You may:", "- Copy", "You may not:", "- Sell\n- Rent"]),
        ("markdown", ["- Free\n  - Mail\n  - Phone\n- Paid\n  - Chat"], ["- Free\n  - Mail\n- Paid\n  - Chat\n  - Phone"]),
        ("markdown", ["- Free\n  - Mail\n- Phone"], ["- Free\n  - Mail\n  - Phone"]),
        ("markdown", [f"1. {A}\n2. {B}\n3. {C}"], [f"1. {C}\n2. {A}\n3. {B}"]),
        ("markdown", ["```\nbackup\nerase\n```"], ["```\nerase\nbackup\n```"]),
        ("markdown", [TABLE + "| Pro | 5 | 20 |"], [TABLE + "| Pro | 20 | 5 |"]),
        ("markdown", [TABLE + "| Pro | 5 | 20 |\n| Max | 5 | 50 |"], [TABLE + "| Pro | 5 | 50 |\n| Max | 5 | 20 |"]),
        ("markdown", [TABLE + "| Pro | 5 | 20 |"], [TABLE.replace("Seats | Price", "Price | Seats") + "| Pro | 5 | 20 |"]),
        ("markdown", [TABLE + "| Included |\n| Tea | 1 | 2 |\n| Extra |\n| Jam | 1 | 2 |"], [TABLE + "| Included |\n| Jam | 1 | 2 |\n| Extra |\n| Tea | 1 | 2 |"]),
        ("markdown", ["Mail is free.[^1] Chat is free.", "[^1]: In Ireland only."], ["Mail is free. Chat is free.[^1]", "[^1]: In Ireland only."]),
        ("text", ["Turn off the power. Touch the wires."], ["Touch the wires. Turn off the power."]),
        ("text", ["(a) Turn it off.\n(b) Touch the wires."], ["(a) Touch the wires.\n(b) Turn it off."]),
        ("text", ["Step 1: Turn it off.\nStep 2: Touch it."], ["Step 1: Touch it.\nStep 2: Turn it off."]),
        ("text", ["Buyer", "Acme Limited", "Seller", "Beta Holdings"], ["Buyer", "Beta Holdings", "Seller", "Acme Limited"]),
        ("text", ["Is mail free?", B, "Is chat free?", D], ["Is mail free?", D, "Is chat free?", B]),
        ("text", [B, "100", D, "20"], [B, "20", D, "100"]),
        ("text", [f"1. {A}", B, f"2. {C}"], [f"1. {A}", f"2. {C}", B]),
        ("text", ["Allowed", A, B, "Forbidden", D], ["Allowed", A, "Forbidden", B, D]),
        *(("text", [a, A, B, b, C, D], [a, A, b, C, B, D]) for a, b in [
            ("2025 prices", "2026 prices"), ("Permitted uses.", "Forbidden uses."), ("## May", "## Must not"),
            ("The terms that follow apply only to the customers who live in Norway:", "The terms that follow apply only to the customers who live anywhere else:"),
        ]),
        ("text", ["- Free\n  - Mail\n- Phone"], ["- Free\n  - Mail\n  - Phone"]),
        ("text", [f"1. If it fails:\n(a) {B}\n(b) {D}"], [f"1. If it fails:\n(a) {B}\n2. {D}"]),
        ("text", ["Task   Owner   Tenant\nRoof   X"], ["Task   Owner   Tenant\nRoof           X"]),
        ("text", [B, "Then erase the old folder.", "Then copy the old folder."], [B, "Then copy the old folder.", "Then erase the old folder."]),
        ("markdown", [B, "```\nbackup\n```", "```\nerase\n```"], [B, "```\nerase\n```", "```\nbackup\n```"]),
        ("markdown", ["1. For delay; or\n2. for loss,", "unless it was careless."], ["1. For delay; or\n2. for loss, unless it was careless."]),
        ("markdown", [f"> {A}\n>\n> {B}"], [f"> {A}", B]),
        ("markdown", ["<details><summary>In Norway</summary>", A, B, "</details>"], ["<details><summary>In Norway</summary>", A, "</details>", B]),
        ("markdown", [A, "![The racks](a.png)", C], [A, C, "![The racks](a.png)"]),
        ("html", ["<table><tr><th>A<th>B<th>C<tr><td rowspan=2>Pro<td>a<td>1<tr><td>b<td>2<tr><td rowspan=2>Free<td>c<td>3<tr><td>d<td>4</table>"], ["<table><tr><th>A<th>B<th>C<tr><td rowspan=2>Pro<td>a<td>1<tr><td>d<td>4<tr><td rowspan=2>Free<td>c<td>3<tr><td>b<td>2</table>"]),
        ("html", ["<table><tr><td><table><tr><td>a<td>b c<td>d</table></table>"], ["<table><tr><td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>"]),
        ("html", ["<dl><dt>Buyer<dd>Acme<dt>Seller<dd>Beta</dl>"], ["<dl><dt>Buyer<dd>Beta<dt>Seller<dd>Acme</dl>"]),
        ("html", ["<table><tr><th>A<th>B<th>C<tr><td colspan=2>x<td>y</table>"], ["<table><tr><th>A<th>B<th>C<tr><td>x<td colspan=2>y</table>"]),
    ],
)  # fmt: skip
def test_place_is_meaning(scorer, form, old, new):
    changes = compared(scorer, old, new, form)
    assert any(its.kind == "changed" and its.reasons() for its in changes)
    assert all((its.relation == "same") == (its.kind in ("moved", "reworded")) for its in changes)


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("text", [A, B, C, D], [C, A, B, D]),
        ("text", ["Tulips", A, B, "Fees", C, D], ["Fees", C, D, "Tulips", A, B]),
        ("markdown", ["# T", A, C, B, D], ["# T", C, B, D, A]),
        ("markdown", ["# T", "## A", A, "1. Cut.\n2. Dry.", "## C", C, D, B], ["# T", "## C", C, D, B, "## A", A, "1. Cut.\n2. Dry."]),
        ("markdown", ["- Tea\n- Jam\n- Rye"], ["- Jam\n- Rye\n- Tea"]),
        ("markdown", [TABLE + "| Pro | 5 | 20 |\n| Max | 9 | 50 |"], [TABLE + "| Max | 9 | 50 |\n| Pro | 5 | 20 |"]),
    ],
)  # fmt: skip
def test_a_section_a_paragraph_or_a_bullet_moves_as_one(scorer, form, old, new):
    assert [its.kind for its in compared(scorer, old, new, form)] == ["moved"]


def test_a_new_or_renamed_heading_does_not_change_what_is_under_it(scorer):
    changes = compared(scorer, ["# Tulips", A, B, C], ["# Deliveries", A, B, "# Fees", C])
    assert {its.text1 + its.text2 for its in changes} <= {
        *("Tulips", "Deliveries", "TulipsDeliveries", "Fees")
    }


def test_a_label_that_gains_a_colon_leaves_the_clauses_after_it_alone(scorer):
    old, new = (["Signed", date, "(a) " + B, "(b) " + D] for date in ("Date", "Date:"))
    assert {its.text1 for its in compared(scorer, old, new, "markdown")} <= {"Date", ""}


def test_a_new_release_above_the_same_headings_is_only_added(scorer):
    old = ["# 1.0", "## Fixed", A]
    assert {its.kind for its in compared(scorer, old, ["# 2.0", "## Fixed", B, *old])} == {"added"}


def test_a_change_names_its_headings_and_its_column(scorer):
    old, new = (["# Terms", "## Fees", TABLE + row] for row in ("| Pro | 5 | |", "| Pro | | 5 |"))
    (change,) = compared(scorer, old, new)
    assert change.place2.heading == "Terms \u203a Fees \u203a Plan | Seats | Price"
    assert 'Column "Price" had nothing, and now has "5".' in change.reasons()
