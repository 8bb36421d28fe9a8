"""Driving the real studio in a real terminal, for pictures and benchmarks."""
