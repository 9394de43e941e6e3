"""Scoring replies, and the metrics over the scores."""
