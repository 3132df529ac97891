"""Bytes and files to posts."""
