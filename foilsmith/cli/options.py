"""Options that several commands share."""

import click

from foilsmith.core.jobs import MAX_ID
from foilsmith.core.questions import GENERATED_KINDS, Level

bank_option = click.option("--bank", required=True, metavar="NAME", help="The bank's name.")
kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice([kind.value for kind in GENERATED_KINDS]),
    help="Make only this kind. Repeat it for several. The default is a mix of all that the language has.",
)
level_option = click.option(
    "--level",
    "levels",
    multiple=True,
    type=click.Choice([level.value for level in Level]),
    help="Make only this level. Repeat it for several. The default is a mix, or recall with no chat model.",
)
language_option = click.option(
    "--language",
    metavar="CODE",
    help="The documents' language, such as ru or zh-Hant. The default is to detect each one's.",
)
morphology_option = click.option(
    "--model", metavar="NAME", help="Make grammar exercises with this morphology model: NAME, or NAME@3."
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, MAX_ID),
    default=0,
    metavar="S",
    help="The same seed gives the same result.",
)
