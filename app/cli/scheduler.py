"""The option that sends a command's work to a cluster."""

import click

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
