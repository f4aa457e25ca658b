"""People's words, encrypted in SQLite, and the rules on who may learn from them.

Importing the package is cheap: SQLAlchemy comes with storage.store.
"""
