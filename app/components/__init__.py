"""Drawings that follow the pointer. Their scripts only draw: every number comes from Python."""
