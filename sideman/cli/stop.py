"""`sideman stop`: end the daemon cleanly."""

import argparse

from sideman.bridge.client import Client


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """There are none."""


def run(args: argparse.Namespace) -> int:
    with Client() as client:
        client.stop()
    print("The band has stopped.")
    return 0
