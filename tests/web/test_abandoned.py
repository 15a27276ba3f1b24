"""Voters who skip, leave or are removed abstain, and hold nothing up."""

from itertools import count

import pytest

from duelist import Study
from tests.judges.commands import wait_until
from tests.web.judging import ask, earlier_letter, put, refusal


@pytest.fixture
def two(tmp_path):
    (tmp_path / "two.txt").write_text("a\nb\n")
    return tmp_path / "two.txt"


def cases(tmp_path, size):
    (tmp_path / "cases.txt").write_text("".join(f"case {number}\n" for number in range(size)))
    return tmp_path / "cases.txt"


def vote(site, names):
    """Each votes once, for a."""
    for name in names:
        voter = site.client(site.voter_token, str(name))
        duel = ask(voter)
        yield duel, put(voter, duel, earlier_letter(duel)).json()["finished"]


def verdict(site):
    return site.owner.get("/api/verdict").json()


def held_back(site):
    """Twelve votes that would certify a, but for eight visitors who have not voted."""
    visitors = [site.visitor() for _ in range(8)]
    duels = [ask(visitor) for visitor in visitors]
    assert not any(finished for _, finished in vote(site, range(12)))
    assert "8 pending duels" in " ".join(verdict(site)["summary"])
    return visitors, duels


def test_abandoned_duels_expire_though_nobody_asks(serve, two):
    held_back(serve(two))
    site = serve(two, expire_after=1)
    wait_until(lambda: verdict(site)["certified"])
    ask(site.owner)
    wait_until(lambda: not site.study.pending())


def test_a_page_that_closes_gives_up_its_duels_and_a_late_vote_still_counts(serve, two):
    site = serve(two)
    visitors, duels = held_back(site)
    assert [visitor.delete("/api/ballot").status_code for visitor in visitors] == [204] * 8
    assert (verdict(site)["winner"], verdict(site)["certified"]) == ("a", True)
    for visitor, duel in zip(visitors, duels, strict=True):
        assert put(visitor, duel, "second" if duel["first"] == "a" else "first").json()["finished"]
    assert (verdict(site)["comparisons"], verdict(site)["certified"]) == (20, True)


def test_skips_are_abstentions(serve, two):
    site = serve(two)
    for visitor, duel in zip(*held_back(site), strict=True):
        put(visitor, duel, "skip")
    assert verdict(site)["certified"] and "against both" not in " ".join(verdict(site)["summary"])


def test_removal_gives_up_the_voters_pending_duels_and_reopens_the_study(serve, texts):
    site = serve(texts, allow_repeats=True)
    ana = site.client(site.voter_token, "ana")
    preloaded = ask(ana)
    while not put(ana, duel := ask(ana), earlier_letter(duel)).json()["finished"]:
        assert duel != preloaded
    assert verdict(site)["summary"][0].startswith("For this rater only: ")
    site.owner.delete("/api/votes", params={"voter": "api:ana"})
    assert not site.study.pending() and not verdict(site)["certified"]
    assert "taken back" in " ".join(verdict(site)["summary"]) and ask(site.visitor())


@pytest.mark.parametrize("fate", ["skipped", "left", "removed"])
def test_an_abstention_does_not_use_up_a_case(serve, two, tmp_path, fate):
    site = serve(two, cases=cases(tmp_path, 12))
    for number in range(12):
        voter = site.visitor() if fate == "left" else site.client(site.voter_token, f"x{number}")
        duel = ask(voter)
        if fate == "left":
            voter.delete("/api/ballot")
        else:
            put(voter, duel, "skip" if fate == "skipped" else "tie")
        if fate == "removed":
            site.owner.delete("/api/votes", params={"voter": f"api:x{number}"})
    shown = []
    for duel, finished in vote(site, count()):
        shown.append(duel["case"])
        if finished:
            break
    assert len(set(shown)) == len(shown) and verdict(site)["certified"]


@pytest.mark.parametrize("allow_repeats", [False, True])
def test_too_few_cases_stop_the_study_and_all_are_told_so(serve, two, tmp_path, allow_repeats):
    site = serve(two, cases=cases(tmp_path, 2), allow_repeats=allow_repeats)
    assert any(finished for _, finished in vote(site, range(40)))
    assert not verdict(site)["certified"] and "more cases" in " ".join(verdict(site)["summary"])
    for caller in site.visitor(), site.voter, site.owner:
        assert refusal(last := caller.post("/api/duels")) == (410, "finished")
        assert "no more votes" in last.text


def test_a_server_that_stops_gives_up_only_its_own_voters_duels(serve, two, tmp_path):
    site, other = serve(two), serve(two)
    held_back(site)
    ask(other.client(other.voter_token, "bo"))
    ask(site.owner)
    site.stop()
    with Study.open(tmp_path / "votes.study") as study:
        assert [duel.judge for duel in study.pending()] == ["api:bo", "owner"]
