"""The payouts of a test: the knowledge pool and citations."""

from collections.abc import Mapping, Sequence

from game.engines.strips.events import Citation
from game.engines.strips.strip import NEIGHBOURS, Strip, Verdict
from game.engines.strips.views import Fact, OpenTest, Standing


def divide_pool(pool: float, correct_counts: Sequence[int]) -> list[float]:
    """Divide the knowledge pool in proportion to right answers. With none, it pays nothing."""
    total = sum(correct_counts)
    return [pool * count / total if total else 0.0 for count in correct_counts]


def list_citable_facts(strip: Strip, test: OpenTest, facts_by_strip: Mapping[Strip, Fact]) -> list[Fact]:
    """List the facts one token away from a test strip that were pinned before the test opened."""
    return [
        fact for neighbour in NEIGHBOURS[strip] if (fact := facts_by_strip.get(neighbour)) and fact.turn < test.turn
    ]


def compute_citations(
    pot: float,
    test: OpenTest,
    truth: Sequence[Verdict],
    answers: Sequence[Sequence[Verdict]],
    facts_by_strip: Mapping[Strip, Fact],
) -> list[Citation]:
    """For each right answer, share one pot equally among the other seats with a citable fact."""
    citations = []
    for position, strip in enumerate(test.strips):
        authors = sorted(
            {fact.author for fact in list_citable_facts(strip, test, facts_by_strip) if fact.author is not None}
        )
        for seat, seat_answers in enumerate(answers):
            if seat_answers[position] is truth[position] and (other_author_count := len(authors) - (seat in authors)):
                for author in authors:
                    if author != seat:
                        citations.append(Citation(author, seat, strip, pot / other_author_count))
    return citations


def find_most_accurate_seat(scoreboard: Sequence[Standing]) -> int:
    """Return the most accurate seat, breaking ties by score and then lowest index; -1 if no test has settled."""
    if not scoreboard[0].answered:
        return -1
    return max(range(len(scoreboard)), key=lambda seat: (scoreboard[seat].correct, round(scoreboard[seat].score, 9)))
