"""The `cards` command."""

import json
import random
import secrets
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.utils.text import slugify
from rich.console import Console
from rich.progress import track

from game.common.spreadsheets import FileFormatError, decode_text
from game.common.structs import to_json
from game.engines.cards.bank.files import read_jsonl_rows
from game.engines.cards.bank.gates import check_bank
from game.engines.cards.bank.generator import build_bank_file
from game.engines.cards.bank.private import DEFAULT_RULES_PER_FAMILY, MAX_RULES_PER_FAMILY, generate_private_rules
from game.engines.cards.bank.sources import load_bank
from game.engines.cards.judge.equivalence import judge_hypothesis
from game.engines.cards.judge.secret import BrokenRuleError
from game.management.database import prepare_database
from game.management.strict_options import StrictSubparser
from game.models import Bank
from game.models.names import NameFormField
from game.services.tables import banks


class Command(BaseCommand):
    help = "Judge hypotheses, and build, check or import banks of rules."
    requires_system_checks = []

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        tools = parser.add_subparsers(required=True, dest="tool", parser_class=StrictSubparser)
        judge_parser = tools.add_parser(
            "judge", help='Print {"correct": ...} for each JSON line of secret and hypothesis.'
        )
        judge_parser.add_argument("file", type=Path, metavar="FILE")
        judge_parser.set_defaults(run=self.judge_file)

        actions = tools.add_parser("bank", help="Build, check or import a bank.").add_subparsers(
            required=True, dest="action"
        )
        build_parser = actions.add_parser("build", help="Generate the built-in bank.")
        build_parser.add_argument("file", nargs="?", type=Path, default=Path("bank.jsonl"), help="Default: bank.jsonl.")
        build_parser.set_defaults(run=self.build_bank)

        private_parser = actions.add_parser("private", help="Generate a fresh bank with no rule of the built-in one.")
        private_parser.add_argument("file", type=Path, metavar="FILE", help="A new .jsonl file.")
        private_parser.add_argument("--seed", type=int, help="Rebuild an earlier bank. Default: 128 random bits.")
        private_parser.add_argument(
            "--rules-per-family",
            type=int,
            default=DEFAULT_RULES_PER_FAMILY,
            metavar="N",
            help=f"From 1 to {MAX_RULES_PER_FAMILY}. Default: %(default)s.",
        )
        private_parser.set_defaults(run=self.build_private_bank)

        check_parser = actions.add_parser("check", help="Run the gates on a bank.")
        check_parser.add_argument(
            "source", nargs="?", help="A file, directory or Hub name. Default: the built-in bank."
        )
        check_parser.add_argument("--split", help="Check only this split's rules. They are still compared with all.")
        check_parser.add_argument("--sample", type=int, metavar="N", help="Check only N rules, drawn from --seed.")
        check_parser.add_argument("--seed", type=int, default=0)
        check_parser.set_defaults(run=self.check_bank)

        import_parser = actions.add_parser("import", help="Add a bank to the site, with a preset of the same name.")
        import_parser.add_argument("source", help="A file, directory or Hub name.")
        import_parser.add_argument("--name", help="Default: made from the source's name.")
        import_parser.set_defaults(run=self.import_bank)

        for action in (check_parser, import_parser):
            action.add_argument("--revision", help="A Hub bank's revision.")
            action.add_argument("--dataset-config", help="A Hub bank's configuration.")

    @override
    def handle(self, *, run: Any, **options: Any) -> None:
        try:
            run(**options)
        except FileFormatError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from None

    def judge_file(self, *, file: Path, **_: Any) -> None:
        if not (text := decode_text(file.read_bytes())).strip():
            raise CommandError(f"{file} is empty.")
        for location, row in read_jsonl_rows(text):
            match row:
                case {"secret": str(secret), "hypothesis": str(hypothesis)}:
                    try:
                        self.stdout.write(json.dumps({"correct": judge_hypothesis(secret, hypothesis).correct}))
                    except BrokenRuleError as error:
                        raise CommandError(f"{location}: the secret cannot be used. {error}") from None
                case _:
                    raise CommandError(
                        f"{location}: each line must be an object with secret and hypothesis, both text."
                    )

    def build_bank(self, *, file: Path, **_: Any) -> None:
        file.write_bytes(data := build_bank_file())
        self.stdout.write(f"Wrote {len(data.splitlines()):,} rules to {file}.")

    def build_private_bank(self, *, file: Path, seed: int | None, rules_per_family: int, **_: Any) -> None:
        if not 1 <= rules_per_family <= MAX_RULES_PER_FAMILY:
            raise CommandError(f"--rules-per-family must be from 1 to {MAX_RULES_PER_FAMILY}, not {rules_per_family}.")
        if file.suffix.lower() != ".jsonl":
            raise CommandError(f"The bank is written as JSON Lines, so FILE must end in .jsonl, unlike {file}.")
        if file.exists():
            raise CommandError(f"{file} already exists, and a private bank may be the only copy. Choose another FILE.")
        seed = secrets.randbits(128) if seed is None else seed
        lines = [to_json(rule) + "\n" for rule in generate_private_rules(seed, rules_per_family)]
        with file.open("x", encoding="utf-8", newline="") as output:
            output.writelines(lines)
        self.stdout.write(f"Wrote {len(lines):,} rules to {file}. Keep it and its seed private: --seed {seed}")

    def import_bank(self, *, source: str, name: str | None, **options: Any) -> None:
        prepare_database(self)
        bank = Bank(name=NameFormField().to_python(name) or slugify(Path(source).stem))
        try:
            bank.full_clean(exclude=["size", "rules"])
        except ValidationError as error:
            raise CommandError(f"{bank.name}: {' '.join(error.messages)} Choose another with --name.") from None
        rules = load_bank(source, revision=options["revision"], config=options["dataset_config"], deal=True).rules
        bank.size, bank.rules = len(rules), to_json(rules)
        banks.add_bank(bank)
        self.stdout.write(f"Added {bank.size:,} rules as {bank}. Choose that preset at a new Cards table.")

    def check_bank(self, *, source: str | None, split: str | None, sample: int | None, **options: Any) -> None:
        bank = load_bank(source, revision=options["revision"], config=options["dataset_config"])
        indexes = [index for index, rule in enumerate(bank.rules) if split in (None, rule.split)]
        if not indexes:
            splits = sorted({rule.split for rule in bank.rules})
            raise CommandError(f"The bank has no split {split}, only {', '.join(splits)}.")
        if sample is not None:
            if sample < 1:
                raise CommandError("--sample must be at least 1.")
            indexes = random.Random(options["seed"]).sample(indexes, min(sample, len(indexes)))
        console, failure_count = Console(stderr=True), 0
        for report in track(
            check_bank(bank, indexes), "Checking", len(indexes), console=console, disable=not console.is_terminal
        ):
            failure_count += bool(report.errors)
            for fault in report.errors:
                self.stdout.write(f"{report.rule.rule_id}: {fault}")
        if failure_count:
            raise CommandError(f"{failure_count:,} of {len(indexes):,} rules failed.")
        self.stdout.write(f"All {len(indexes):,} rules pass every gate.")
