"""`sideman ports`: the MIDI ports that the band can be linked to."""

import argparse
import json

from sideman.bridge.backends import BACKENDS, choose_backend, find_port, is_ours, list_ports
from sideman.bridge.settings import load_settings
from sideman.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, help="the MIDI system to ask")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    backend = choose_backend(args.backend)
    sources, destinations = list_ports(backend)
    if args.json:
        print(json.dumps({"backend": backend, "sources": sources, "destinations": destinations}))
        return 0
    settings = load_settings()
    print(f"{BACKENDS[backend]} ports to listen to (sideman serve --inputs NAME)")
    _show(sources, [("input", part) for part in settings.inputs], backend)
    print(f"{BACKENDS[backend]} ports to send to (sideman serve --band-to NAME --thru-to NAME)")
    chosen = {"band": settings.band_to, "thru": settings.thru_to}
    _show(destinations, [(role, part) for role, part in chosen.items() if part], backend)
    return 0


def _show(ports: list[str], chosen: list[tuple[str, str]], backend: str) -> None:
    others = [port for port in ports if not is_ours(port, backend)]
    lines = []
    for port in ports:
        roles = [role for role, part in chosen if find_port(part, others) == port]
        mark = f"  ← {' and '.join(roles)}" if roles else "  (ours)" * (port not in others)
        lines.append(port + mark)
    lines += [f"{part}  ← {role}, missing" for role, part in chosen if not find_port(part, others)]
    for line in lines or ["(none)"]:
        print(printable(f"  {line}"))
