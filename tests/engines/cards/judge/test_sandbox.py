import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from game.engines.cards.deck import encode_line
from game.engines.cards.judge.equivalence import judge_hypothesis, preview_hypothesis
from game.engines.cards.judge.language import translate_rule
from game.engines.cards.judge.sandbox import CodeRole, Interpreter, RuleRunner, UnrunnableCodeError

LOW_RANK_RULE = "card.rank < 7"
INFINITE_LOOP = "while True:\n    pass\nreturn True"
ROOT = Path(__file__).parents[4]


@pytest.mark.parametrize(
    "hypothesis",
    [
        INFINITE_LOOP,
        "while True:\n    try:\n        sum(range(10**12))\n    except BaseException:\n        pass\nreturn True",
        "9**9**9",
        "'x' * 10**10",
        "-" * 1990 + "1",
        "[" * 900 + "]" * 900,
        "card" + ".rank" * 390,
        "def f(n):\n    return f(n + 1)\nreturn f(0)",
    ],
    ids=lambda code: code[:16],
)
def test_an_endless_huge_or_deep_hypothesis_is_wrong_and_the_next_is_judged(hypothesis):
    assert not judge_hypothesis(LOW_RANK_RULE, hypothesis).correct
    assert judge_hypothesis(LOW_RANK_RULE, "7 > card.rank").correct


def test_a_hypothesis_too_slow_for_the_first_pool_is_still_judged():
    assert judge_hypothesis(LOW_RANK_RULE, "sum([n for n in range(10000)]) and card.rank < 7").correct


def test_batches_add_up_to_a_budget(monkeypatch):
    with RuleRunner(translate_rule("sum([n for n in range(10000)]) and mainline"), CodeRole.HYPOTHESIS) as runner:
        assert list(runner.iter_masks([b"\0"])) == [2**52 - 1]
        monkeypatch.setattr("game.engines.cards.judge.sandbox.TOTAL_CPU_BUDGET", 0.001)
        with pytest.raises(UnrunnableCodeError, match="too long"):
            list(runner.iter_masks([b"\1"]))


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the sandbox has only the wall clock.")
def test_time_spent_waiting_for_a_processor_is_not_charged(monkeypatch):
    monkeypatch.setattr("game.engines.cards.judge.sandbox.TOTAL_CPU_BUDGET", 0.1)
    with Interpreter("", CodeRole.HYPOTHESIS) as interpreter:
        interpreter.run("0")
        worker_pid = interpreter._session.worker_pid
        os.kill(worker_pid, signal.SIGSTOP)
        threading.Timer(0.6, os.kill, (worker_pid, signal.SIGCONT)).start()
        assert [interpreter.run("1 + 1"), interpreter.run("2 + 2")] == [2, 4]


def test_exceeding_the_budget_on_hidden_lines_does_not_reveal_them():
    judgement = judge_hypothesis(LOW_RANK_RULE, "while len(mainline) == 9:\n    pass\nreturn card.rank < 7")
    assert (judgement.correct, judgement.unrunnable, judgement.error) == (False, True, "")


@pytest.mark.parametrize(
    "mutating_code",
    [
        "mainline.append(card)\nreturn len(mainline) == 2",
        "mainline += [card]\nreturn len(mainline) == 2",
        "def rule(card, line):\n    line.clear()\n    return True\nreturn len(mainline) == 1 and rule(card, mainline)",
        "calls = []\ndef rule(card):\n    calls.append(card)\n    return len(calls) == 1",
        "calls = []\ndef rule(card, line, seen=calls):\n    seen.append(card)\n    return len(seen) == 1",
    ],
)
def test_nothing_carries_over_between_calls(mutating_code):
    with RuleRunner(translate_rule(mutating_code), CodeRole.HYPOTHESIS) as runner:
        assert list(runner.iter_masks([b"\0", b"\1"])) == [2**52 - 1] * 2


def test_even_code_that_the_language_would_refuse_reaches_nothing_of_the_servers(tmp_path, monkeypatch):
    (file := tmp_path / "secret.txt").write_text("hidden")
    monkeypatch.setenv("ELEUSIS_TEST_SECRET", "hidden")
    for code in (f"open({str(file)!r}).read()", "import os\nos.getenv('ELEUSIS_TEST_SECRET')", "import socket", "LOW"):
        with pytest.raises(UnrunnableCodeError), Interpreter(code, CodeRole.HYPOTHESIS) as interpreter:
            interpreter.run("0")


def test_a_worker_that_is_killed_idle_or_in_use_is_replaced():
    with Interpreter("", CodeRole.HYPOTHESIS) as interpreter:
        interpreter.run("0")
        os.kill(interpreter._session.worker_pid, signal.SIGKILL)
        assert interpreter.run("1 + 1") == 2
    with Interpreter("", CodeRole.HYPOTHESIS) as interpreter:
        interpreter.run("0")
        idle_pid = interpreter._session.worker_pid
    os.kill(idle_pid, signal.SIGKILL)
    assert judge_hypothesis(LOW_RANK_RULE, "card.rank <= 6").correct


def test_slow_hypotheses_delay_neither_a_quick_one_nor_a_preview(monkeypatch):
    monkeypatch.setattr(
        "game.engines.cards.judge.sandbox.POOL_TIMEOUTS", (0.005, 0.05, 0.1)
    )  # Only to keep the test short.
    thread_count = 6 * os.cpu_count()
    with ThreadPoolExecutor(thread_count) as executor:
        slow_futures = [executor.submit(judge_hypothesis, LOW_RANK_RULE, INFINITE_LOOP) for _ in range(thread_count)]
        while not any(future.done() for future in slow_futures):
            time.sleep(0.01)
        assert judge_hypothesis(LOW_RANK_RULE, "card.rank in range(7)").correct
        assert "too busy" in preview_hypothesis(INFINITE_LOOP, [], encode_line(["AH"]), ["2H"]).warning
        assert not all(future.done() for future in slow_futures)
    assert all(future.result().unrunnable for future in slow_futures)
    assert preview_hypothesis(INFINITE_LOOP, [], encode_line(["AH"]), ["2H"]).error == "The rule takes too long."


def test_importing_the_game_loads_neither_the_sandbox_nor_the_bank():
    script = (
        "import sys, game.engines.cards.bank.gates, game.engines.cards.records.replay\n"
        "import game.engines.cards.bank.sources\n"
        "print({'pydantic_monty', 'datasets'} & set(sys.modules), "
        "game.engines.cards.bank.rules.load_built_in_bank.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set() 0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("final_statement", ["pass", "os.kill(os.getpid(), 9)"])
def test_workers_exit_with_the_process(final_statement):
    script = (
        "import os\nfrom game.engines.cards.judge.sandbox import Interpreter, CodeRole\n"
        "with Interpreter('', CodeRole.SECRET) as i:\n    i.run('0')\n    print(i._session.worker_pid, flush=True)\n"
        + final_statement
    )
    worker_pid = int(subprocess.run([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE).stdout)

    def is_alive():
        try:
            return Path(f"/proc/{worker_pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 10
    while is_alive():
        assert time.monotonic() < deadline
        time.sleep(0.01)
