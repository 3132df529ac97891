"""Posts to events: reading, the stream, audits, the dashboard and the command line."""
