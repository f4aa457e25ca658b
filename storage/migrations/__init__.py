"""Alembic scripts. A new one also raises SCHEMA in storage.database."""
