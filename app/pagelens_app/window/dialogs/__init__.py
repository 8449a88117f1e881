"""Dialogs. None blocks: each calls back when the user has chosen."""
