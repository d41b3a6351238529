"""Where the web app listens."""

import click

HOST_VARIABLE, PORT_VARIABLE = "FOILSMITH_LISTEN_HOST", "FOILSMITH_LISTEN_PORT"

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    envvar=PORT_VARIABLE,
    metavar="P",
    help="The port.",
)
host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    envvar=HOST_VARIABLE,
    help="The address to listen on.",
)
