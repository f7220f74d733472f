"""A class's data as one ZIP of CSV files. The codebook is also the list of their columns, so it covers them all."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from game.engines.core import tidy_data
from game.engines.core.constants import get_constant_specs
from game.services.classrooms import dataset
from game.services.classrooms.dataset import RowsByTable
from game.services.classrooms.design import ClassroomDesign
from game.services.classrooms.studies import STUDIES

TABLE_KEY_COLUMNS = {
    "game": "Which of the class's games, from 1.",
    "treatment": "The name of the table's treatment.",
    "table": "The table's number within its game.",
    "group": "Tables share a group if their students were kept together. The debrief counts a group as one unit, "
    "together with any group that has only its students.",
    "episode": "The table's id, which joins all the files but participants.csv.",
}
SEAT_KEY_COLUMNS = {
    "participant": "The participant in the seat. Empty for a bot, and for turns before a latecomer took over.",
    **TABLE_KEY_COLUMNS,
    "seat": "The seat at the table, from 0.",
}
BY_BOT_COLUMN = {
    "byBot": "No student chose this: a bot moved, as the seat's player or in their absence, or the game ended early."
}
PLAYER_COLUMN = {"player": "The participant's number in words, or the bot's name."}
PARTICIPANT_COLUMNS = {
    "participant": "The student's id, which is the same in every game and file.",
    "label": "Their name, from the roster, the link or what they typed. No other file has it.",
    "treatment": "Their treatment or, if it changed, one for each game played, with semicolons between them.",
    "game": "The finished games in which they had a seat, with semicolons between them.",
    "joined": "When they joined and agreed to any instructions, in UTC. Empty if they never came.",
    "removed": "The teacher removed them.",
    "totalScore": "The sum of their scores in counted seats. Empty if none was counted.",
}
EPISODE_COLUMNS = {
    "preset": "The preset from which the treatment was made.",
    "revision": "The preset's revision. Empty if a constant was changed, and in a rehearsal from the command line.",
    "students": "How many of the seats were participants'.",
    "ended": "When the table ended, in UTC.",
    "ending": "played, play-clock, abandoned, stopped or broken.",
    "seed": "The seed that drew the rule. A leading apostrophe keeps a spreadsheet from rounding it.",
}
SEAT_COLUMNS = {
    "alias": "The name under which the table knew the seat.",
    **PLAYER_COLUMN,
    "kind": "person or bot.",
    "firstTurn": "The participant's first turn, which is over 1 if they came late and took a bot's seat.",
    "counted": "The participant had the seat from the start and did not forfeit. In Strips, the game must also "
    "have been played to its end.",
    "finish": "won, tied, lost, forfeit or cut-short.",
    "place": "The seat's place at its table, from 1. Empty for a forfeit.",
    "turns": "Turns played.",
    "botTurns": "Turns that the stand-in bot played because the seat's player did not.",
    "forfeit": "Why the seat could not win.",
}
MOVE_COLUMNS = {
    "turn": "The turn, from 1.",
    **PLAYER_COLUMN,
    **BY_BOT_COLUMN,
    "decisionSeconds": "From the start of the turn until the move arrived, less pauses. Empty for a bot's move. "
    "If the site was down past the turn's deadline, it runs from when the site came back.",
    "hint": "The participant asked for a hint in this turn.",
}


def build_codebook(design: ClassroomDesign) -> dict[str, dict[str, str]]:
    """Return each column's description, by table name and in file order."""
    study = STUDIES[design.game_key]
    constant_descriptions = {
        name: constant.help for name, constant in get_constant_specs(design.game.rules.config_type).items()
    }
    shared_columns = {
        "participants": PARTICIPANT_COLUMNS,
        "episodes": TABLE_KEY_COLUMNS | EPISODE_COLUMNS | constant_descriptions,
        "seats": SEAT_KEY_COLUMNS | SEAT_COLUMNS,
        "moves": SEAT_KEY_COLUMNS | MOVE_COLUMNS,
        **dict.fromkeys(study.extra_tables, SEAT_KEY_COLUMNS | BY_BOT_COLUMN),
    }
    return {table: {**columns, **study.codebook.get(table, {})} for table, columns in shared_columns.items()}


def build_zip(
    design: ClassroomDesign, participants: Sequence[tidy_data.ExportRow], parts: Iterable[RowsByTable]
) -> bytes:
    """Write each of `parts` to temporary files as it arrives, so that only the rows of `seats` stay in memory."""
    codebook = build_codebook(design)
    columns = {table: list(meanings) for table, meanings in codebook.items()} | {
        "codebook": ["file", "column", "meaning"]
    }
    entries = [
        {"file": f"{table}.csv", "column": column, "meaning": meaning}
        for table, meanings in codebook.items()
        for column, meaning in meanings.items()
    ]
    output = io.BytesIO()
    with ExitStack() as stack:
        files = {table: stack.enter_context(tempfile.TemporaryFile()) for table in columns}

        def write_rows(tables: RowsByTable) -> None:
            for table, rows in tables.items():
                files[table].write(tidy_data.serialize_rows("csv", columns[table], rows).encode())

        seats = []
        for part in parts:
            write_rows(part)
            seats.append({"seats": part["seats"]})
        write_rows({"participants": dataset.merge_table_rows(participants, seats)["participants"], "codebook": entries})
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for table, file in files.items():
                with archive.open(f"{table}.csv", "w") as member:
                    member.write(tidy_data.format_header("csv", columns[table]).encode())
                    file.seek(0)
                    shutil.copyfileobj(file, member)
    return output.getvalue()
