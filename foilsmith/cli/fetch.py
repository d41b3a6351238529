"""`fetch`."""

import click

from foilsmith.cli.printing import note, say
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import ModelError
from foilsmith.models.hub import fetch


@click.command("fetch")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also the bases for training, the translators and BERTScore's model.",
)
@pass_services
def fetch_command(services: Services, names: tuple[str, ...], everything: bool) -> None:
    """Download the named models, or those that the settings choose for generating, checking and answering.

    They go to Hugging Face's cache, which HF_HOME moves. Copy that folder to work offline.
    """
    from huggingface_hub import constants

    settings = services.settings
    wanted = names or settings.everyday_models
    failures = 0
    for name in dict.fromkeys([*wanted, *(settings.all_models if everything else ())]):
        try:
            say(f"{name}  {fetch(name, check_online=True)}")
        except ModelError as error:
            failures += 1
            note(str(error))
    if failures:
        raise ModelError(f"{failures} of the models could not be fetched.")
    note(f"To work offline, set HF_HUB_OFFLINE=1. The cache is {constants.HF_HUB_CACHE}.")
