"""The options that say what a profile asks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from l2q_crawl.answers.question_files import read_questions
from l2q_crawl.answers.questions import Question
from l2q_crawl.profiles.question_sets import KINDS, NO_KIND


def add_question_options(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--kind",
        type=lambda kind: kind.lower().replace("organiz", "organis"),
        choices=[*KINDS, NO_KIND],
        help="whose fields to look for (default: by the list's column `kind`, or by the pages)",
    )
    either.add_argument(
        "--questions", type=Path, metavar="FILE", help="your own questions, as for `l2q fill`"
    )


def questions_of(args: Namespace) -> tuple[Question, ...]:
    return read_questions(args.questions) if args.questions else ()
