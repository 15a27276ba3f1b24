"""Logs that name a winner and a loser, where other columns may show that neither won."""

from duelist.formats.logs.layouts import TIES, Columns, Headings, Layout, side_words
from duelist.formats.logs.outcomes import OutcomeRule
from duelist.formats.tables.database import literals

WINNER_AND_LOSER = (
    *((f"winner{end}", f"loser{end}") for end in ("", "_name", "_id")),
    *(("chosen", "not_chosen"), ("candidate_chosen", "candidate_not_chosen")),
)

_SCORE = "?{0}_score|score_{0}|{0}_goals|goals_{0}|{0}_points|points_{0}|{0}_pts|pts_{0}"
_SIGNS_OF_A_TIE = f"?tie|draw|is_tie|is_draw {_SCORE} {_SCORE.replace('0', '1')} ?result|outcome ?score"


def winner_first_layout(headings: Headings, winner: Columns, loser: Columns) -> Layout:
    sides = side_words(headings.row.cell(winner[0]), headings.row.cell(loser[0]))
    sides += [("winner", "loser"), ("winning", "losing"), ("1", "2"), ("a", "b"), ("home", "away")]
    if headings.known("WRank") is None:  # In tennis, WPts and LPts beside it are ranking points.
        sides.append(("w", "l"))
    signs = (None if at in winner + loser else at for at in headings.matching(_SIGNS_OF_A_TIE, sides))
    return Layout(headings.row, winner, loser, "winner-first", tuple(signs))


def winner_first_rule(
    tie: str, winners_score: str, losers_score: str, result: str, score: str
) -> OutcomeRule:
    """A tie flag has the last word, since a shoot-out may settle equal scores."""
    won, lost = f"number({winners_score})", f"number({losers_score})"
    halves = (rf"regexp_extract({text}, '^(\d+) ?[-–:] ?(\d+)$', ['a', 'b'])" for text in (result, score))
    equal = " OR ".join([f"{won} = {lost}", *(f"number({each}.a) = number({each}.b)" for each in halves)])
    given = f"NOT missing({winners_score}) AND NOT missing({losers_score})"
    return OutcomeRule(
        "first = '' AND second = ''",
        f"""CASE WHEN NOT missing({tie}) THEN 1 - flag({tie}) / 2
            WHEN lower({result}) IN {literals([*TIES, "d"])} OR {equal} THEN 0.5
            WHEN {given} AND ({won} IS NULL) <> ({lost} IS NULL) THEN NULL ELSE 1 END""",
        "write scores as plain numbers, and a tie flag as 1 for a tie and 0 or nothing otherwise",
        remark=f"if(missing({tie}) AND ({equal}), 'named a winner but had equal scores', NULL)",
    )
