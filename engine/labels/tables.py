"""Moved to engine.agreement.tables."""

from engine.agreement.tables import Table, agreement_tables

__all__ = ["Table", "agreement_tables"]
