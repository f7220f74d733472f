"""What the columns of a class's data mean in Strips. Money is in the game's dollars."""

MACHINE = "Which of the game's machines was being played, from 1."
TEST = {"turn": "The turn of the test, from 1.", "machine": MACHINE, "test": "Which of that machine's tests, from 1."}

CODEBOOK = {
    "episodes": {
        "roundsPlayed": "Research rounds played, on all machines.",
        "tests": "Tests that were marked, on all machines.",
        "ruleId": "The last machine's rule, as its number in the catalogue.",
        "rule": "That rule in words.",
        "rules": "Each machine's rule by name, with semicolons between them.",
        "closest": "The seat with the most right answers, or -1 if no test was marked.",
        "reason": "complete if the game was played out, and otherwise deadline.",
    },
    "seats": {
        "score": "Dollars at the end: knowledge + credit + claims - spend.",
        "knowledge": "Dollars from the tests' pools.",
        "credit": "Dollars from citations.",
        "spend": "Dollars paid for experiments.",
        "claims": "Prizes for naming a rule, less penalties.",
        "correct": "Right answers in tests, including any that a bot gave for the seat.",
        "answered": "Test strips answered.",
        "accuracy": "correct / answered.",
        "published": "Results pinned to the corkboard.",
        "duplicates": "Results that it chose to publish, but that were already there.",
        "hoarded": "Results kept private, including one that was still undecided when the game ended early.",
        "publishRate": "(published + duplicates) / (published + duplicates + hoarded), whoever chose.",
        "ownPublishRate": "The share of the participant's own choices that were to publish. Empty if they made none.",
        "ownExperimentRate": "The share of the rounds that they played themselves in which they ran an experiment.",
        "ownAccuracy": "The share of right answers in the tests that they took themselves.",
        "ownScore": "score, if the seat is counted.",
        "turnsToKnow": "Turns until only one rule fitted the seat's evidence, or all of a machine's turns if that "
        "never happened. It is the mean over machines, and empty unless the seat is counted.",
    },
    "moves": {
        "round": "The research round on this machine, from 1. A test has the number of the round before it.",
        "phase": "research or test. A row with end is not a move: the game ended early, and the result that the seat "
        "had yet to decide on was hoarded.",
        "machine": MACHINE,
        "disclosed": "The strip of the seat's last experiment, if this move published or hoarded it.",
        "disclosedVerdict": "That strip's verdict: pass or fail.",
        "mode": "What became of it: publish, duplicate (published, but already on the corkboard) or hoard.",
        "experiment": "The strip run in this turn, as four of R, B, G and Y. Empty for a skip or a test.",
        "verdict": "That strip's verdict.",
        "cost": "Dollars paid for it.",
        "answers": "In a test, the answers in order.",
        "correct": "How many of them were right.",
        "hypothesis": "The public hypothesis sent with the move.",
        "notes": "The private notes sent with the move.",
        "scripted": "A bot chose the move.",
        "fallback": "The seat's player did not move, so the stand-in bot did.",
        "claim": "The rule that the seat named for the prize.",
        "claimRight": "Whether that was the rule.",
        "claimAmount": "The prize, or the penalty as a negative number.",
    },
    "tests": TEST
    | {
        "strip": "The strip asked about. There is a row for each seat and strip.",
        "truth": "Its verdict: pass or fail.",
        "answer": "The seat's answer.",
        "right": "Whether they agree.",
        "reused": "Unseen strips had run out, so this test had some that had appeared before.",
    },
    "citations": TEST
    | {
        "bySeat": "The seat whose right answer paid this one. There is a row for each payment.",
        "byParticipant": "The participant in that seat, if there was one.",
        "strip": "The test strip, which is one token away from a result that this seat had published.",
        "amount": "Dollars paid.",
    },
}
