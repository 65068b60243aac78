import re

from engine.agreement.wording import basis, reliability_paragraph, verdict
from engine.labels.rule import Rule
from engine.report.page import reliability_report
from tests.support.viewings import coded, saw

DURATIONS = {"walk": 600_000, "shop": 200_000}
EVENTS = [(start, start + 8) for start in range(0, 600, 30)]


def shifted(by_s):
    return [(start + by_s, end + by_s) for start, end in EVENTS]


def report(viewings, groups=()):
    return reliability_report(viewings, DURATIONS, Rule(groups=groups))


def test_the_verdict_sorts_labels_by_what_can_be_reported():
    viewings = coded("a", sit=EVENTS, run=EVENTS, hop=EVENTS, nap=[(0, 9)])
    viewings += coded("b", sit=shifted(0.5), run=shifted(2), hop=shifted(6), nap=[(0, 9)])
    _, figures = report(viewings + coded("a", video="shop", sit=[]))
    assert verdict(figures) == (
        "“sit” is reliable enough to report; “run” is reliable as time but not as events; "
        "“hop” needs work; “nap” needs more double coding to tell."
    )
    assert basis(figures) == (
        "2 annotators coded 2 videos (13.3 min), of which 10.0 min (75%) in 1 video was coded at least twice."
    )


def test_the_methods_claim_only_what_was_measured():
    page, figures = report([saw("a", points=[1, 5]), saw("b", points=[1.5, 9])])
    assert "Event F1 was 0.50 (on 4 marks)." in reliability_paragraph(figures)
    assert not re.search("kappa|alpha|intraclass|confidence", reliability_paragraph(figures), re.IGNORECASE)
    assert "Cohen, J." not in page


def test_every_cell_leads_to_its_moments_and_the_page_needs_no_other_file():
    viewings = [
        viewing for n, name in enumerate("abc") for viewing in coded(name, sit=shifted(n), run=shifted(8 + n))
    ]
    page, _ = report(viewings, groups=(("sit", "run"),))
    links = re.findall('href="(.*?)"', page)
    assert len(links) == 2 * 3 + 3
    assert {link.removeprefix("#") for link in links} <= set(re.findall(' id="(.*?)"', page))
    assert not re.search(r"src=|url\(|<script|<link", page)


def test_names_stay_text():
    odd = '<b x="y">'
    people = [
        coded(name + odd, video=odd, **{odd: [(n, 9, {odd: odd})], "sit": []}) for n, name in enumerate("abc")
    ]
    page, _ = report([viewing for looks in people for viewing in looks], groups=((odd, "sit"),))
    assert "&lt;b x=" in page
    assert "<b x=" not in page
