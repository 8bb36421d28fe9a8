"""`sideman panic`: the band's panic button, for when there is no time to type more."""

import argparse

from sideman.bridge.client import Client


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """There are none."""


def run(args: argparse.Namespace) -> int:
    with Client() as client:
        client.act("panic")
    print("Every note and pedal is released.")
    return 0
