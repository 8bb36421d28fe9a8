"""Trials of the daemon against real JACK programs. They need Linux and Debian's jackd2."""
