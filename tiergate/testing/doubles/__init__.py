"""Providers on loopback. Each refuses what the real one refuses, and signs its webhooks as that one does."""
