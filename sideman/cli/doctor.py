"""`sideman doctor`: what is wrong with this set-up, and how to mend it."""

import argparse
import json

from sideman.bridge.backends import BACKENDS
from sideman.bridge.checkup import examine
from sideman.text import printable

_MARKS = {"ok": "ok   ", "note": "note ", "fault": "FAULT"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, help="the MIDI system to test")
    parser.add_argument("--json", action="store_true", help="print one JSON object a finding")


def run(args: argparse.Namespace) -> int:
    faults = 0
    for finding in examine(args.backend):
        faults += finding.verdict == "fault"
        if args.json:
            print(json.dumps(finding._asdict()), flush=True)
            continue
        print(printable(f"{_MARKS[finding.verdict]} {finding.part:<8} {finding.text}"), flush=True)
        if finding.remedy:
            print(f"{'':<14} → {finding.remedy}")
    if not args.json:
        print(f"\n{faults} to mend." if faults else "\nNothing needs mending.")
    return int(faults > 0)
