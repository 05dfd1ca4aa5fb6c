import json
from pathlib import Path

OLD = "Tulips open in April.\n\nThe valve is sealed.\n\nFees are due within 30 days."
MOVED = "The valve is sealed.\n\nFees are due within 30 days.\n\nTulips open in April."


def test_the_status_tells_of_a_change_of_meaning_only_if_asked(samesense):
    Path("old.txt").write_text(OLD)
    changed = MOVED.replace("30", "14") + "\n\nA \x1b[2J[bold]sign."
    assert (
        "No change of meaning"
        in samesense("compare", "old.txt", "-", "--check", stdin=MOVED).stdout
    )
    samesense("compare", "old.txt", "-", "--check", stdin=changed, status=3)
    shown = samesense("compare", "old.txt", "-", stdin=changed).stdout
    assert shown.startswith("changed ¶3 → ¶2\n  - Fees are due within 30 days.\n")
    assert " [2J[bold]sign." in shown
    found = json.loads(samesense("compare", "old.txt", "-", "--json", stdin=changed).stdout)
    assert [change["kind"] for change in found["changes"]] == ["changed", "moved", "added"]
    assert found["changes"][0]["conflicts"][0]["kind"] == "number"


def test_the_page_never_replaces_a_version(samesense):
    Path("old.html").write_text(OLD)
    samesense("compare", "old.html", "-", "--html", "old.html", stdin=MOVED, status=2)
    assert Path("old.html").read_text() == OLD
