"""Fits the scorer's weights to labelled logs: `python -m scripts.fitting FOLDER...`."""
