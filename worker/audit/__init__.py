"""Replays history into a folder that can be checked."""
