"""Bytes on disk and from the network, and their decoding into text."""
